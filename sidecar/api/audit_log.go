package api

import (
	"context"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

func (s *server) auditLogRoutes() {
	handle(s, (*call).readAuditLog, operation{
		id:      record.ReadAuditLogOperation,
		route:   "GET " + Prefix + "/audit-log",
		summary: "List who saw or changed which patient's data, newest first",
		role:    access.Admin,
	})
}

// AuditLog is a page of the audit log.
type AuditLog struct {
	Entries  []*AuditEntry `json:"entries"`
	NextPage int64         `json:"next_page,omitempty" doc:"Absent on the last page"`
}

// AuditEntry is one request, or one C-STORE.
type AuditEntry struct {
	ID        int64        `json:"id"`
	At        time.Time    `json:"at"`
	Caller    string       `json:"caller" doc:"Empty if the credentials were not accepted"`
	Via       string       `json:"via" doc:"built-in, token, oidc with the provider's subject, dicom where the caller is an AE title, or route for an image that a route sent"`
	Address   string       `json:"address"`
	Operation string       `json:"operation"`
	Target    string       `json:"target,omitempty" doc:"What the request named. Shown only to a caller who may see every image."`
	Changes   bool         `json:"changes" doc:"Whether the operation was let change anything"`
	Status    int          `json:"status" doc:"The HTTP status; 0 for a change that was begun, with an unknown end"`
	Images    []AuditImage `json:"images"`
}

// AuditImage is an image that a request showed, changed, or asked for in vain.
type AuditImage struct {
	Archive        string `json:"archive"`
	Kind           string `json:"kind"`
	Issuer         string `json:"issuer"`
	PatientID      string `json:"patient_id"`
	SOPInstanceUID string `json:"sop_instance_uid"`
}

type auditLogInput struct {
	Patient string    `query:"patient" maxLength:"256" doc:"A patient ID"`
	Issuer  string    `query:"issuer" maxLength:"256" doc:"The issuer of the patient ID"`
	Caller  string    `query:"caller" maxLength:"256"`
	From    time.Time `query:"from" doc:"The earliest time, RFC 3339"`
	Until   time.Time `query:"until" doc:"Only entries before this time"`
	Limit   int       `query:"limit" minimum:"1" maximum:"500" default:"100"`
	Page    int64     `query:"page" minimum:"0" doc:"next_page of the last answer"`
}

func (c *call) readAuditLog(ctx context.Context, in *auditLogInput) (*AuditLog, error) {
	selection := record.AuditSelection{
		Archives:  c.Archives,
		Kinds:     c.Kinds(),
		Issuer:    in.Issuer,
		PatientID: in.Patient,
		Caller:    in.Caller,
		From:      in.From,
		Until:     in.Until,
		Before:    in.Page,
	}
	// One entry beyond the limit shows that there is another page.
	entries, err := c.Audit.Read(ctx, selection, in.Limit+1)
	if err != nil {
		return nil, err
	}
	if len(entries) > 0 {
		// An ID that is not in the log may be a forgotten patient's, so this request must not put it there.
		c.auditEntry.Target = in.Patient
	}

	page := &AuditLog{Entries: []*AuditEntry{}}
	if len(entries) > in.Limit {
		entries = entries[:in.Limit]
		page.NextPage = entries[in.Limit-1].ID
	}
	for _, entry := range entries {
		page.Entries = append(page.Entries, c.presentAuditEntry(entry))
	}
	return page, nil
}

func (c *call) presentAuditEntry(entry *record.AuditEntry) *AuditEntry {
	out := &AuditEntry{
		ID:        entry.ID,
		At:        entry.At,
		Caller:    entry.Caller,
		Via:       entry.Via,
		Address:   entry.Address,
		Operation: entry.Operation,
		Changes:   entry.Changes,
		Status:    entry.Status,
		Images:    []AuditImage{},
	}
	// The target may be the UID of any image.
	seesEveryImage := c.Archives == nil && c.Kinds() == nil
	if seesEveryImage {
		out.Target = entry.Target
	}
	for _, image := range entry.Images {
		out.Images = append(out.Images, AuditImage{
			Archive:        image.Archive,
			Kind:           string(image.Kind),
			Issuer:         image.Issuer,
			PatientID:      image.PatientID,
			SOPInstanceUID: image.SOPInstanceUID,
		})
	}
	return out
}

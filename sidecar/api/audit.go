package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/store"
)

// touch tells the audit log that the request shows or changes images. An operation
// needs it only for an image that is neither in its path nor passed to [call.summary].
func (c *call) touch(images ...*store.Instance) {
	for _, i := range images {
		c.note(store.AuditImage{Archive: i.Archive, Kind: i.Kind, Issuer: i.Patient.Issuer, PatientID: i.Patient.ID, SOPInstanceUID: i.SOPInstanceUID})
	}
}

// note is [call.touch] for what has no record.
func (c *call) note(image store.AuditImage) {
	if !c.noted[image] {
		c.entry.Images, c.noted[image] = append(c.entry.Images, image), true
	}
}

// touchNamed adds the image in the path, even where the caller may not see it.
func (c *call) touchNamed(ctx context.Context) {
	uid := c.web.Param("sop_instance_uid")
	if uid == "" || slices.ContainsFunc(c.entry.Images, func(i store.AuditImage) bool { return i.SOPInstanceUID == uid }) {
		return
	}
	copies, _ := c.Catalogue.Store.Instances(context.WithoutCancel(ctx), store.Selection{UID: uid}, 100) // at worst the target names it
	archive := cmp.Or(c.web.QueryParam("held_by"), c.web.QueryParam("archive"))
	for _, i := range slices.Backward(copies) {
		if c.Sees(i.Archive) && (archive == "" || archive == i.Archive) {
			c.touch(i) // the one that [call.find] chooses
			return
		}
	}
	c.touch(copies...)
}

// describeCall fills in the entry. It leaves out the query, which may hold the name of a file.
func (c *call) describeCall(ctx context.Context, op operation) {
	e := &c.entry
	e.At, e.Caller, e.Via, e.Address, e.Operation = time.Now(), c.Name, c.Via, c.web.RealIP(), op.id
	if c.Name != "" { // what a stranger sends is not kept
		target := cmp.Or(e.Target, strings.Join(c.web.ParamValues(), "/"))
		e.Target = fmt.Sprintf("%.200s", strings.ToValidUTF8(strings.ReplaceAll(target, "\x00", "?"), "?")) // as any database takes it
		c.touchNamed(ctx)
	}
}

// beginAudit refuses what could not be logged. A change is logged before it is
// made; those are the operations other than GET that are beyond a reader.
func (c *call) beginAudit(ctx context.Context, op operation) (err error) {
	switch {
	case op.role > access.Reader && c.web.Request().Method != http.MethodGet:
		c.entry.Changes = true
		c.describeCall(ctx, op)
		err = c.Audit.Write(&c.entry)
	case op.role != access.Anyone:
		err = c.Audit.Check()
	}
	if err != nil {
		c.entry.Changes = false
		c.Log.Error("a request was refused, since the audit log cannot be written", "operation", op.id, "error", err)
		return problemf(http.StatusServiceUnavailable, "the audit log cannot be written; Akin's log has the cause")
	}
	return nil
}

// endAudit leaves out a stranger without credentials, a caller over the rate limit, and a reader's look at no image.
func (c *call) endAudit(ctx context.Context, op operation) {
	e := &c.entry
	if e.Status = c.web.Response().Status; !c.web.Response().Committed {
		e.Status = http.StatusInternalServerError // a panic
	}
	if e.Changes {
		if c.Audit.Write(e) != nil {
			c.Audit.Add(new(*e))
		}
		return
	}
	if e.Status == http.StatusTooManyRequests || (c.Name == "" && !c.notable) {
		return
	}
	if e.Status >= 400 && c.Audit.Check() != nil { // refusals alone must not fill the memory
		return
	}
	c.describeCall(ctx, op)
	if c.notable || len(e.Images) > 0 || e.Status >= 400 || op.role > access.Reader || c.web.Request().Method != http.MethodGet {
		c.Audit.Add(new(*e)) // a copy, which does not keep the request in memory
	}
}

func (s *server) auditRoutes() {
	handle(s, operation{id: "read-audit-log", route: "GET " + Prefix + "/audit-log", role: access.Admin,
		summary: "List who saw or changed which patient's data, newest first"}, (*call).readAuditLog)
}

type auditInput struct {
	Patient string    `query:"patient" maxLength:"256" doc:"A patient ID"`
	Issuer  string    `query:"issuer" maxLength:"256" doc:"The issuer of the patient ID"`
	Caller  string    `query:"caller" maxLength:"256"`
	From    time.Time `query:"from" doc:"The earliest time, RFC 3339"`
	Until   time.Time `query:"until" doc:"Only entries before this time"`
	Limit   int       `query:"limit" minimum:"1" maximum:"500" default:"100"`
	Page    int64     `query:"page" minimum:"0" doc:"next_page of the last answer"`
}

// AuditLog is a page of the audit log.
type AuditLog struct {
	Entries  []*store.AuditEntry `json:"entries"`
	NextPage int64               `json:"next_page,omitempty" doc:"Absent on the last page"`
}

func (c *call) readAuditLog(ctx context.Context, in *auditInput) (page AuditLog, err error) {
	if err := c.Audit.Flush(); err != nil {
		return page, err
	}
	page.Entries, err = c.Catalogue.Store.Audit(ctx, store.AuditSelection{
		Archives: c.Archives, Kinds: c.Kinds(),
		Issuer: in.Issuer, PatientID: in.Patient, Caller: in.Caller, From: in.From, Until: in.Until, Before: in.Page,
	}, in.Limit+1)
	if len(page.Entries) > 0 { // an ID that the log lacks may be a forgotten patient's, and stays out
		c.entry.Target = in.Patient
	}
	if len(page.Entries) > in.Limit {
		page.Entries, page.NextPage = page.Entries[:in.Limit], page.Entries[in.Limit-1].ID
	}
	if c.Archives != nil || c.Kinds() != nil {
		for _, e := range page.Entries {
			e.Target = "" // it may be an image beyond the caller's scope
		}
	}
	return page, err
}

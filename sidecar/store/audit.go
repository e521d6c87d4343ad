package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"
)

// AuditEntry is one request, or one C-STORE, in the audit log.
type AuditEntry struct {
	ID        int64        `json:"id"`
	At        time.Time    `json:"at"`
	Caller    string       `json:"caller" doc:"Empty if the credentials were not accepted"`
	Via       string       `json:"via" doc:"built-in, token, oidc with the provider's subject, or dicom where the caller is an AE title"`
	Address   string       `json:"address"`
	Operation string       `json:"operation"`
	Target    string       `json:"target,omitempty" doc:"What the request named. Shown only to a caller who may see every image."`
	Changes   bool         `json:"changes" doc:"Whether the operation was let change anything"`
	Status    int          `json:"status" doc:"The HTTP status; 0 for a change that was begun, with an unknown end"`
	Images    []AuditImage `json:"images"`
}

// AuditImage is an image that a request showed, changed or asked for in vain.
type AuditImage struct {
	Archive        string `json:"archive"`
	Kind           string `json:"kind"`
	Issuer         string `json:"issuer"`
	PatientID      string `json:"patient_id"`
	SOPInstanceUID string `json:"sop_instance_uid"`
}

// SaveAudit writes entries in one transaction, and sets the ID of the new ones. One that has an ID is completed.
// A patient who has been forgotten is written under the pseudonym.
func (s *Store) SaveAudit(ctx context.Context, entries []*AuditEntry) error {
	ids := make([]int64, len(entries))
	err := s.Update(ctx, func(tx *Tx) error {
		pseudonyms, err := tx.pseudonyms(ctx, entries)
		if err != nil {
			return err
		}
		for n, e := range entries {
			if ids[n], err = tx.saveAuditEntry(ctx, e, pseudonyms); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		for n, e := range entries {
			e.ID = ids[n]
		}
	}
	return err
}

// pseudonyms returns those of the forgotten patients among the images of some entries.
func (q Queries) pseudonyms(ctx context.Context, entries []*AuditEntry) (map[Patient]string, error) {
	patients, hashes := map[Bar]Patient{}, []string{"NULL"}
	for _, e := range entries {
		for _, i := range e.Images {
			patient := Patient{Issuer: i.Issuer, ID: i.PatientID}
			bar := PatientBar(patient.Key(""))
			patients[bar], hashes = patient, append(hashes, "'"+string(bar)+"'") // hexadecimal, and too many to bind
		}
	}
	found := map[Patient]string{}
	return found, q.each(ctx, func(rows *sql.Rows) error {
		var bar Bar
		if err := rows.Scan(&bar); err != nil {
			return err
		}
		found[patients[bar]] = bar.Pseudonym()
		return nil
	}, `SELECT hash FROM bars WHERE hash IN (`+strings.Join(hashes, ",")+`)`)
}

func (tx *Tx) saveAuditEntry(ctx context.Context, e *AuditEntry, pseudonyms map[Patient]string) (id int64, err error) {
	if id = e.ID; id == 0 {
		id, err = scalar[int64](ctx, tx.Queries, `INSERT INTO audit_entries (at, caller, via, address, operation, target, changes, status)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id`, e.At.UnixMilli(), e.Caller, e.Via, e.Address, e.Operation, e.Target, e.Changes, e.Status)
	} else if err = tx.exec(ctx, `UPDATE audit_entries SET status = $1, target = $2 WHERE id = $3`, e.Status, e.Target, id); err == nil {
		err = tx.exec(ctx, `DELETE FROM audit_images WHERE entry = $1`, id)
	}
	for images := range slices.Chunk(e.Images, 16) { // a statement takes only so many arguments
		rows := new(conditions)
		for _, i := range images {
			patient := cmp.Or(pseudonyms[Patient{Issuer: i.Issuer, ID: i.PatientID}], i.PatientID)
			rows.add("(?, ?, ?, ?, ?, ?)", id, i.Archive, i.Kind, i.Issuer, patient, i.SOPInstanceUID)
		}
		if err == nil {
			err = tx.exec(ctx, `INSERT INTO audit_images VALUES `+strings.Join(rows.terms, ", "), rows.args...)
		}
	}
	return id, err
}

// AuditSelection picks entries, and the images within them. A zero field lets everything through.
type AuditSelection struct {
	Archives, Kinds   []string
	Issuer, PatientID string
	Caller            string
	// From is inclusive, and Until is not.
	From, Until time.Time
	// Before bounds the ID, to go through the log page by page.
	Before int64
}

func (s AuditSelection) addImageTerms(c *conditions) {
	addIn(c, "archive", s.Archives)
	addIn(c, "kind", s.Kinds)
	addIf(c, "issuer = ?", s.Issuer)
	addIf(c, "patient_id = ?", s.PatientID)
}

// Audit returns up to limit entries, newest first.
func (q Queries) Audit(ctx context.Context, s AuditSelection, limit int) ([]*AuditEntry, error) {
	c := new(conditions)
	s.addImageTerms(c)
	const images = `SELECT entry FROM audit_images`
	switch hasImage := `EXISTS (` + images + c.where() + ` AND entry = id)`; {
	case s.PatientID != "": // starts from the patient's few rows
		c.terms = []string{`id IN (` + images + c.where() + `)`}
	case s.Archives != nil || s.Issuer != "":
		c.terms = []string{hasImage}
	case s.Kinds != nil: // entries about no image are of no kind
		c.terms = []string{`(` + hasImage + ` OR NOT EXISTS (` + images + ` WHERE entry = id))`}
	}
	addIf(c, "caller = ?", s.Caller)
	addIf(c, "id < ?", s.Before)
	if !s.From.IsZero() {
		c.add("at >= ?", s.From.UnixMilli())
	}
	if !s.Until.IsZero() {
		c.add("at < ?", s.Until.UnixMilli())
	}
	entries, err := list(ctx, q, func(e *AuditEntry) []any {
		return []any{&e.ID, asMillis{&e.At}, &e.Caller, &e.Via, &e.Address, &e.Operation, &e.Target, &e.Changes, &e.Status}
	}, `SELECT id, at, caller, via, address, operation, target, changes, status FROM audit_entries`+c.where()+newest("id", limit), c.args...)
	if err != nil {
		return nil, err
	}
	return entries, q.addAuditImages(ctx, s, entries)
}

func (q Queries) addAuditImages(ctx context.Context, s AuditSelection, entries []*AuditEntry) error {
	byID, ids := map[int64]*AuditEntry{}, []int64{}
	for _, e := range entries {
		e.Images, byID[e.ID], ids = []AuditImage{}, e, append(ids, e.ID)
	}
	c := new(conditions)
	s.addImageTerms(c)
	addIn(c, "entry", ids)
	return q.each(ctx, func(rows *sql.Rows) error {
		var id int64
		var i AuditImage
		if err := rows.Scan(&id, &i.Archive, &i.Kind, &i.Issuer, &i.PatientID, &i.SOPInstanceUID); err != nil {
			return err
		}
		byID[id].Images = append(byID[id].Images, i)
		return nil
	}, `SELECT entry, archive, kind, issuer, patient_id, sop_instance_uid FROM audit_images`+c.where(), c.args...)
}

// PruneAudit removes the entries from before a time, a few at a time, so that other writers do not wait long.
func (s *Store) PruneAudit(ctx context.Context, before time.Time) error {
	const old = `SELECT id FROM audit_entries WHERE at < $1 LIMIT 500`
	for {
		n, err := scalar[int](ctx, s.Queries, `SELECT COUNT(*) FROM (`+old+`) AS batch`, before.UnixMilli())
		if n == 0 {
			return err
		}
		if err := s.exec(ctx, `DELETE FROM audit_entries WHERE id IN (`+old+`)`, before.UnixMilli()); err != nil {
			return err
		}
	}
}

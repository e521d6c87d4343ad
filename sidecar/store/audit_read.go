package store

import (
	"context"
	"database/sql"

	"example.com/akin/sidecar/record"
)

// This file reads the audit log.

const selectAuditEntries = `SELECT id, at, caller, via, address, operation, target, changes, status FROM audit_entries`

func auditEntryFields(e *record.AuditEntry) []any {
	return []any{&e.ID, asMillis{&e.At}, &e.Caller, &e.Via, &e.Address, &e.Operation, &e.Target, &e.Changes, &e.Status}
}

// Audit returns up to limit of the selected entries, newest first. Each has only its selected images.
func (q Queries) Audit(ctx context.Context, s record.AuditSelection, limit int) ([]*record.AuditEntry, error) {
	c := auditEntryConditions(s)
	entries, err := queryAll(ctx, q, auditEntryFields, selectAuditEntries+c.where()+newestFirst("id", limit), c.args...)
	if err != nil {
		return nil, err
	}
	return entries, q.readAuditImages(ctx, s, entries)
}

// auditImageConditions translates a selection to SQL on the table audit_images.
func auditImageConditions(s record.AuditSelection) *conditions {
	c := new(conditions)
	addOneOf(c, "archive", s.Archives)
	addOneOf(c, "kind", s.Kinds)
	addIfSet(c, "issuer = ?", s.Issuer)
	addIfSet(c, "patient_id = ?", indexable(s.PatientID))
	return c
}

// auditEntryConditions translates a selection to SQL on the table audit_entries.
func auditEntryConditions(s record.AuditSelection) *conditions {
	images := auditImageConditions(s)
	selectedImages := `SELECT entry FROM audit_images` + images.where()
	hasSelectedImage := `EXISTS (` + selectedImages + ` AND entry = id)`
	const hasNoImage = `NOT EXISTS (SELECT entry FROM audit_images WHERE entry = id)`

	// The subquery has the first arguments.
	c := &conditions{arguments: images.arguments}
	switch {
	case s.PatientID != "":
		// In this form, the query starts from the patient's few rows.
		c.add(`id IN (` + selectedImages + `)`)
	case s.Archives != nil || s.Issuer != "":
		c.add(hasSelectedImage)
	case s.Kinds != nil:
		// An entry about no image is of no kind, so a choice of kinds does not leave it out.
		c.add(`(` + hasSelectedImage + ` OR ` + hasNoImage + `)`)
	}
	addIfSet(c, "caller = ?", indexable(s.Caller))
	addIfSet(c, "id < ?", s.Before)
	if !s.From.IsZero() {
		c.add("at >= ?", s.From.UnixMilli())
	}
	if !s.Until.IsZero() {
		c.add("at < ?", s.Until.UnixMilli())
	}
	return c
}

// readAuditImages gives each entry its selected images.
func (q Queries) readAuditImages(ctx context.Context, s record.AuditSelection, entries []*record.AuditEntry) error {
	byID := map[int64]*record.AuditEntry{}
	ids := []int64{}
	for _, entry := range entries {
		entry.Images = []record.AuditImage{}
		byID[entry.ID] = entry
		ids = append(ids, entry.ID)
	}
	scan := func(rows *sql.Rows) error {
		var entryID int64
		var i record.AuditImage
		err := rows.Scan(&entryID, &i.Archive, &i.Kind, &i.Issuer, &i.PatientID, &i.StudyInstanceUID, &i.SOPInstanceUID)
		if err != nil {
			return err
		}
		entry := byID[entryID]
		entry.Images = append(entry.Images, i)
		return nil
	}
	c := auditImageConditions(s)
	addOneOf(c, "entry", ids)
	query := `SELECT ` + auditImageColumns + ` FROM audit_images` + c.where()
	return q.eachRow(ctx, scan, query, c.args...)
}

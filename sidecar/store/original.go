package store

import (
	"context"
	"errors"
	"strings"
	"time"

	"example.com/akin/plugin/event"
)

// Original is an object that was pushed to Akin, and that its archive is not yet seen to hold.
type Original struct {
	Archive string
	event.Instance
	// Patient is the [Patient.Key].
	Patient string
	// Name is that of its file in the spool. The names of an archive sort by arrival.
	Name string
	Size int64
	// Announced tells that NATS has its event, and Forwarded that the archive has been given it.
	Announced, Forwarded bool
	// Checks counts how often the archive was found without it, and Due is when to ask again.
	Checks        int
	Due, Received time.Time
}

// AuditImage returns how the audit log names it.
func (o *Original) AuditImage() AuditImage {
	image := AuditImage{Archive: o.Archive, SOPInstanceUID: o.SOPInstanceUID}
	if issuer, id, ok := strings.Cut(o.Patient, `\`); ok {
		image.Issuer, image.PatientID = issuer, id
	}
	return image
}

const selectOriginals = `SELECT archive, sop_instance_uid, study_instance_uid, series_instance_uid, sop_class_uid,
	patient, name, size, announced, forwarded, checks, due_at, received_at FROM originals `

func originalFields(o *Original) []any {
	return []any{&o.Archive, &o.SOPInstanceUID, &o.StudyInstanceUID, &o.SeriesInstanceUID, &o.SOPClassUID,
		&o.Patient, &o.Name, &o.Size, &o.Announced, &o.Forwarded, &o.Checks, asMillis{&o.Due}, asMillis{&o.Received}}
}

// AddOriginal records an arrival. Where the instance came twice, it keeps the later one and returns the other.
func (tx *Tx) AddOriginal(ctx context.Context, o *Original) (superseded *Original, err error) {
	old, err := tx.Original(ctx, o.Archive, o.SOPInstanceUID)
	switch {
	case errors.Is(err, ErrNotFound):
	case err != nil || old.Name == o.Name:
		return nil, err
	case old.Name > o.Name:
		return o, nil
	default:
		if err := tx.exec(ctx, `DELETE FROM originals WHERE name = $1`, old.Name); err != nil {
			return nil, err
		}
	}
	return old, tx.exec(ctx, `INSERT INTO originals VALUES ($1, $2, $3, $4, $5, $6, $7, $8, FALSE, FALSE, 0, $9, $10)`,
		o.Archive, o.SOPInstanceUID, o.StudyInstanceUID, o.SeriesInstanceUID, o.SOPClassUID,
		o.Patient, o.Name, o.Size, o.Due.UnixMilli(), o.Received.UnixMilli())
}

// Original returns the original of an instance, or [ErrNotFound].
func (q Queries) Original(ctx context.Context, archive, uid string) (*Original, error) {
	return first(list(ctx, q, originalFields, selectOriginals+`WHERE sop_instance_uid = $1 AND archive = $2`, uid, archive))
}

// Originals returns those of all archives.
func (q Queries) Originals(ctx context.Context) ([]*Original, error) {
	return list(ctx, q, originalFields, selectOriginals)
}

// OriginalsOf returns those of a patient, in all archives.
func (q Queries) OriginalsOf(ctx context.Context, patient string) ([]*Original, error) {
	return list(ctx, q, originalFields, selectOriginals+`WHERE patient = $1`, patient)
}

// UnannouncedOriginals returns some originals whose events are still to be published.
func (q Queries) UnannouncedOriginals(ctx context.Context, archive string) ([]*Original, error) {
	return list(ctx, q, originalFields, selectOriginals+`WHERE archive = $1 AND announced = FALSE ORDER BY due_at LIMIT 256`, archive)
}

// DueOriginals returns some originals about which it is time to ask the archive.
func (q Queries) DueOriginals(ctx context.Context, archive string, now time.Time) ([]*Original, error) {
	return list(ctx, q, originalFields, selectOriginals+`WHERE archive = $1 AND announced = TRUE AND due_at <= $2
		ORDER BY due_at LIMIT 64`, archive, now.UnixMilli())
}

// CountOriginals counts an archive's originals that came before a time.
func (q Queries) CountOriginals(ctx context.Context, archive string, before time.Time) (int, error) {
	return scalar[int](ctx, q, `SELECT COUNT(*) FROM originals WHERE archive = $1 AND received_at <= $2`, archive, before.UnixMilli())
}

// CountUnannounced counts the originals of all archives whose events are still to be published.
func (q Queries) CountUnannounced(ctx context.Context) (int64, error) {
	return scalar[int64](ctx, q, `SELECT COUNT(*) FROM originals WHERE announced = FALSE`)
}

// OriginalsSize returns the bytes of all originals.
func (q Queries) OriginalsSize(ctx context.Context) (int64, error) {
	return scalar[int64](ctx, q, `SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM originals`)
}

// MarkAnnounced records that NATS has the events of originals.
func (s *Store) MarkAnnounced(ctx context.Context, originals []*Original) error {
	return s.Update(ctx, func(tx *Tx) error {
		for _, o := range originals {
			if err := tx.exec(ctx, `UPDATE originals SET announced = TRUE WHERE name = $1`, o.Name); err != nil {
				return err
			}
		}
		return nil
	})
}

// HastenOriginal makes it time to ask the archive about an original.
func (s *Store) HastenOriginal(ctx context.Context, archive, uid string) error {
	if o, err := s.Original(ctx, archive, uid); errors.Is(err, ErrNotFound) || (err == nil && o.Due.Before(time.Now())) {
		return nil // nearly always, and then there is no need to wait for the writer
	}
	return s.exec(ctx, `UPDATE originals SET due_at = 0, checks = 0 WHERE sop_instance_uid = $1 AND archive = $2`, uid, archive)
}

// PostponeOriginal saves Forwarded, Checks and Due.
func (s *Store) PostponeOriginal(ctx context.Context, o *Original) error {
	return s.exec(ctx, `UPDATE originals SET forwarded = $2, checks = $3, due_at = $4 WHERE name = $1`,
		o.Name, o.Forwarded, o.Checks, o.Due.UnixMilli())
}

// RemoveOriginal forgets an original, which lets the reports about it go. It tells whether there was one.
func (s *Store) RemoveOriginal(ctx context.Context, name string) (found bool, err error) {
	err = s.Update(ctx, func(tx *Tx) error {
		removed, err := list(ctx, tx.Queries, func(n *string) []any { return []any{n} }, `DELETE FROM originals WHERE name = $1 RETURNING name`, name)
		found = len(removed) > 0
		return err
	})
	return found, err
}

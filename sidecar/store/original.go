package store

import (
	"context"
	"errors"
	"time"

	"example.com/akin/sidecar/record"
)

const originalColumns = `archive, sop_instance_uid, study_instance_uid, series_instance_uid, sop_class_uid,
	patient, name, size, announced, forwarded, checks, due_at, received_at`

const selectOriginals = `SELECT ` + originalColumns + ` FROM originals`

func originalFields(o *record.Original) []any {
	return []any{
		&o.Archive, &o.SOPInstanceUID, &o.StudyInstanceUID, &o.SeriesInstanceUID, &o.SOPClassUID,
		&o.Patient, &o.Name, &o.Size, &o.Announced, &o.Forwarded, &o.Checks, asMillis{&o.Due}, asMillis{&o.Received},
	}
}

// AddOriginal records an arrival. If the instance has come twice, it keeps the later of the two, and returns the
// other, whose file is no longer needed. It does nothing for an original that is recorded already.
func (tx *Tx) AddOriginal(ctx context.Context, o *record.Original) (superseded *record.Original, err error) {
	stored, err := tx.Original(ctx, o.Archive, o.SOPInstanceUID)
	if errors.Is(err, record.ErrNotFound) {
		return nil, tx.insertOriginal(ctx, o)
	}
	if err != nil {
		return nil, err
	}
	if stored.Name == o.Name {
		return nil, nil
	}
	// Names sort by arrival.
	if stored.Name > o.Name {
		return o, nil
	}
	if err := tx.exec(ctx, deleteOriginal, stored.Name); err != nil {
		return nil, err
	}
	return stored, tx.insertOriginal(ctx, o)
}

const deleteOriginal = `DELETE FROM originals WHERE name = $1`

func (tx *Tx) insertOriginal(ctx context.Context, o *record.Original) error {
	const statement = `INSERT INTO originals (` + originalColumns + `)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, FALSE, FALSE, 0, $9, $10)`
	args := []any{
		o.Archive, o.SOPInstanceUID, o.StudyInstanceUID, o.SeriesInstanceUID, o.SOPClassUID,
		o.Patient, o.Name, o.Size, o.Due.UnixMilli(), o.Received.UnixMilli(),
	}
	return tx.exec(ctx, statement, args...)
}

// Original returns the original of an instance, or [record.ErrNotFound].
func (q Queries) Original(ctx context.Context, archive, uid string) (*record.Original, error) {
	const query = selectOriginals + ` WHERE sop_instance_uid = $1 AND archive = $2`
	return queryOne(ctx, q, originalFields, query, uid, archive)
}

// Originals returns the originals of all archives.
func (q Queries) Originals(ctx context.Context) ([]*record.Original, error) {
	return queryAll(ctx, q, originalFields, selectOriginals)
}

// OriginalsOf returns the originals of a patient, in all archives.
func (q Queries) OriginalsOf(ctx context.Context, patientKey string) ([]*record.Original, error) {
	return queryAll(ctx, q, originalFields, selectOriginals+` WHERE patient = $1`, patientKey)
}

// UnannouncedOriginals returns a batch of the originals whose events are still to be published.
func (q Queries) UnannouncedOriginals(ctx context.Context, archive string) ([]*record.Original, error) {
	const query = selectOriginals + ` WHERE archive = $1 AND announced = FALSE ORDER BY due_at LIMIT 256`
	return queryAll(ctx, q, originalFields, query, archive)
}

// DueOriginals returns a batch of the originals about which it is time to ask the archive.
func (q Queries) DueOriginals(ctx context.Context, archive string, now time.Time) ([]*record.Original, error) {
	const query = selectOriginals + ` WHERE archive = $1 AND announced = TRUE AND due_at <= $2 ORDER BY due_at LIMIT 64`
	return queryAll(ctx, q, originalFields, query, archive, now.UnixMilli())
}

// CountOriginals counts an archive's originals that had come by a time.
func (q Queries) CountOriginals(ctx context.Context, archive string, before time.Time) (int, error) {
	const query = `SELECT COUNT(*) FROM originals WHERE archive = $1 AND received_at <= $2`
	return queryValue[int](ctx, q, query, archive, before.UnixMilli())
}

// CountUnannounced counts the originals of all archives whose events are still to be published.
func (q Queries) CountUnannounced(ctx context.Context) (int64, error) {
	return queryValue[int64](ctx, q, `SELECT COUNT(*) FROM originals WHERE announced = FALSE`)
}

// OriginalsSize returns the size of all originals together, in bytes.
func (q Queries) OriginalsSize(ctx context.Context) (int64, error) {
	return queryValue[int64](ctx, q, `SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM originals`)
}

// MarkAnnounced records that NATS has the events of the originals.
func (s *Store) MarkAnnounced(ctx context.Context, originals []*record.Original) error {
	return s.Update(ctx, func(tx *Tx) error {
		for _, o := range originals {
			if err := tx.exec(ctx, `UPDATE originals SET announced = TRUE WHERE name = $1`, o.Name); err != nil {
				return err
			}
		}
		return nil
	})
}

// MakeOriginalDue makes it time to ask the archive about the original of an instance, if there is one.
func (s *Store) MakeOriginalDue(ctx context.Context, archive, uid string) error {
	// There is nearly always nothing to change, and reading first then saves the wait for a transaction.
	o, err := s.Original(ctx, archive, uid)
	if errors.Is(err, record.ErrNotFound) {
		return nil
	}
	if err == nil && o.Due.Before(time.Now()) {
		return nil
	}
	const statement = `UPDATE originals SET due_at = 0, checks = 0 WHERE sop_instance_uid = $1 AND archive = $2`
	return s.exec(ctx, statement, uid, archive)
}

// PostponeOriginal saves the fields Forwarded, Checks and Due of an original.
func (s *Store) PostponeOriginal(ctx context.Context, o *record.Original) error {
	const statement = `UPDATE originals SET forwarded = $2, checks = $3, due_at = $4 WHERE name = $1`
	return s.exec(ctx, statement, o.Name, o.Forwarded, o.Checks, o.Due.UnixMilli())
}

// RemoveOriginal deletes the record of an original, and tells whether there was one.
// The reports about its image then stop waiting for it.
func (s *Store) RemoveOriginal(ctx context.Context, name string) (found bool, err error) {
	return s.execChanged(ctx, deleteOriginal, name)
}

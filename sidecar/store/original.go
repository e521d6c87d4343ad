package store

import (
	"context"
	"time"

	"example.com/akin/sidecar/record"
)

const originalColumns = `archive, sop_instance_uid, study_instance_uid, series_instance_uid, sop_class_uid,
	patient, name, size, announced, forwarded, checks, due_at, received_at, clash, restricted`

const selectOriginals = `SELECT ` + originalColumns + `, held, failure_reason, error FROM originals`

func originalFields(o *record.Original) []any {
	return []any{
		&o.Archive, &o.SOPInstanceUID, &o.StudyInstanceUID, &o.SeriesInstanceUID, &o.SOPClassUID,
		&o.Patient, &o.Name, &o.Size, &o.Announced, &o.Forwarded, &o.Checks, asMillis{&o.Due}, asMillis{&o.Received},
		&o.Clash, &o.Restricted, &o.Held, &o.FailureReason, &o.Error,
	}
}

// AddOriginal records an arrival, unless it is recorded already. It tells whether another original has the same UID.
func (tx *Tx) AddOriginal(ctx context.Context, o *record.Original) (repeated bool, err error) {
	const statement = `INSERT INTO originals (` + originalColumns + `)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, FALSE, FALSE, 0, $9, $10, $11, $12) ON CONFLICT DO NOTHING`
	args := []any{
		o.Archive, o.SOPInstanceUID, o.StudyInstanceUID, o.SeriesInstanceUID, o.SOPClassUID,
		o.Patient, o.Name, o.Size, o.Due.UnixMilli(), o.Received.UnixMilli(), o.Clash, o.Restricted,
	}
	if err := tx.exec(ctx, statement, args...); err != nil {
		return false, err
	}
	all, err := tx.OriginalsWithUID(ctx, o.Archive, o.SOPInstanceUID)
	return len(all) > 1, err
}

// Original returns an original that waits for the archive to hold an instance, or [record.ErrNotFound].
// One that clashes does not count.
func (q Queries) Original(ctx context.Context, archive, uid string) (*record.Original, error) {
	const query = selectOriginals + ` WHERE sop_instance_uid = $1 AND archive = $2 AND clash = '' ORDER BY name LIMIT 1`
	return queryOne(ctx, q, originalFields, query, uid, archive)
}

// OriginalsWithUID returns all that has been pushed under one UID, in the order of arrival.
func (q Queries) OriginalsWithUID(ctx context.Context, archive, uid string) ([]*record.Original, error) {
	const query = selectOriginals + ` WHERE sop_instance_uid = $1 AND archive = $2 ORDER BY name`
	return queryAll(ctx, q, originalFields, query, uid, archive)
}

// FailedOriginals returns the originals of some archives that clash or that the archive has refused, newest first.
// A nil list means all archives.
func (q Queries) FailedOriginals(ctx context.Context, archives []string) ([]*record.Original, error) {
	c := new(conditions)
	c.add("(clash <> '' OR error <> '')")
	addOneOf(c, "archive", archives)
	return queryAll(ctx, q, originalFields, selectOriginals+c.where()+` ORDER BY received_at DESC`, c.args...)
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

const countOriginals = `SELECT COUNT(*) FROM originals WHERE archive = $1 AND received_at <= $2 AND clash = ''`

// CountOriginals counts an archive's originals that had come by a time, without those that clash.
func (q Queries) CountOriginals(ctx context.Context, archive string, before time.Time) (int, error) {
	return queryValue[int](ctx, q, countOriginals, archive, before.UnixMilli())
}

// CountNotHeld is like [Queries.CountOriginals], but leaves out those that wait only for storage commitment.
func (q Queries) CountNotHeld(ctx context.Context, archive string, before time.Time) (int, error) {
	return queryValue[int](ctx, q, countOriginals+` AND held = FALSE`, archive, before.UnixMilli())
}

// CountUnannounced counts the originals of all archives whose events are still to be published.
func (q Queries) CountUnannounced(ctx context.Context) (int64, error) {
	return queryValue[int64](ctx, q, `SELECT COUNT(*) FROM originals WHERE announced = FALSE`)
}

// UnannouncedByArchive returns each archive's backlog of originals whose events are still to be published.
func (q Queries) UnannouncedByArchive(ctx context.Context) (map[string]record.Backlog, error) {
	type row struct {
		archive string
		record.Backlog
	}
	fields := func(r *row) []any { return []any{&r.archive, &r.Count, asMillis{&r.Oldest}} }
	const query = `SELECT archive, COUNT(*), MIN(received_at) FROM originals WHERE announced = FALSE GROUP BY archive`
	rows, err := queryAll(ctx, q, fields, query)
	backlogs := map[string]record.Backlog{}
	for _, r := range rows {
		backlogs[r.archive] = r.Backlog
	}
	return backlogs, err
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

// MakeOriginalDue makes it time to ask the archive about an original.
func (tx *Tx) MakeOriginalDue(ctx context.Context, o *record.Original) error {
	return tx.exec(ctx, `UPDATE originals SET due_at = 0, checks = 0 WHERE name = $1`, o.Name)
}

// RestartOriginal has an original handled as if it had just arrived.
func (s *Store) RestartOriginal(ctx context.Context, o *record.Original) error {
	const statement = `UPDATE originals SET announced = FALSE, forwarded = FALSE, clash = '', checks = 0, due_at = 0,
		held = FALSE, error = '' WHERE name = $1`
	return s.exec(ctx, statement, o.Name)
}

// PostponeOriginal saves the fields Forwarded, Clash, Error, Checks, Due and Held of an original.
// One that is held becomes due for a request for storage commitment.
func (s *Store) PostponeOriginal(ctx context.Context, o *record.Original) error {
	const statement = `UPDATE originals SET forwarded = $2, clash = $3, checks = $4, due_at = $5,
		held = $6, commitment_due = $6, error = $7 WHERE name = $1`
	return s.exec(ctx, statement, o.Name, o.Forwarded, o.Clash, o.Checks, o.Due.UnixMilli(), o.Held, o.Error)
}

// RemoveOriginal deletes the record of an original, and tells whether there was one.
// The reports about its image then stop waiting for it.
func (s *Store) RemoveOriginal(ctx context.Context, name string) (found bool, err error) {
	return s.execChanged(ctx, `DELETE FROM originals WHERE name = $1`, name)
}

package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"time"

	"example.com/akin/sidecar/record"
)

const (
	revisionLogScope = "revisions"
	revisionLogNote  = "log"
)

// LastRevision returns the latest revision of any instance, or 0.
func (q Queries) LastRevision(ctx context.Context) (int64, error) {
	return queryValue[int64](ctx, q, `SELECT COALESCE(MAX(revision), 0) FROM revisions`)
}

// Revisions returns up to limit of the revisions above after and up to last, in order.
// Of the filter, only the archives and the kinds count.
func (q Queries) Revisions(
	ctx context.Context, filter record.Filter, after, last int64, limit int,
) ([]*record.Revision, error) {
	const archive = `COALESCE(i.archive, gone.archive)`
	const query = `SELECT r.revision, r.instance, r.kind, ` + archive + `,
			COALESCE(i.sop_instance_uid, gone.image_uid), i.id IS NULL
		FROM revisions r
		LEFT JOIN instances i ON i.id = r.instance
		LEFT JOIN removals gone ON gone.instance = r.instance`
	c := new(conditions)
	c.add("r.revision > ? AND r.revision <= ?", after, last)
	c.add(archive + " IS NOT NULL")
	addOneOf(c, archive, filter.Archives)
	addOneOf(c, "r.kind", filter.Kinds)
	fields := func(r *record.Revision) []any {
		return []any{&r.Number, &r.Instance, &r.Kind, &r.Archive, &r.ImageUID, &r.Removed}
	}
	return queryAll(ctx, q, fields, query+c.where()+` ORDER BY r.revision LIMIT `+strconv.Itoa(limit), c.args...)
}

// noteRemoval keeps what names an image that leaves the catalogue, unless its patient is being forgotten.
func (tx *Tx) noteRemoval(ctx context.Context, i *record.Instance) error {
	patient := record.ForgottenPatient(i.PatientKey())
	forgotten, err := tx.Blocked(ctx, patient)
	if err != nil || forgotten {
		return err
	}
	const statement = `INSERT INTO removals VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`
	return tx.exec(ctx, statement, i.ID, i.Archive, i.SOPInstanceUID, tx.BlocklistHash(patient), time.Now().UnixMilli())
}

// WasRemoved tells whether an image has left the catalogue, as far back as removals are kept.
func (q Queries) WasRemoved(ctx context.Context, archive, uid string) (bool, error) {
	const query = `SELECT EXISTS (SELECT 1 FROM removals WHERE image_uid = $1 AND archive = $2)`
	return queryValue[bool](ctx, q, query, uid, archive)
}

// deleteRemovalsOf forgets the removals of the patient with a blocklist hash.
func (tx *Tx) deleteRemovalsOf(ctx context.Context, patientHash string) error {
	return tx.exec(ctx, `DELETE FROM removals WHERE patient_hash = $1`, patientHash)
}

// PruneRemovals forgets the images that were removed before a time, and notes that in the [record.RevisionLog].
func (s *Store) PruneRemovals(ctx context.Context, before time.Time) error {
	return s.Update(ctx, func(tx *Tx) error {
		const query = `SELECT COALESCE(MAX(revision), 0) FROM revisions
			WHERE instance IN (SELECT instance FROM removals WHERE removed_at < $1)`
		last, err := queryValue[int64](ctx, tx.Queries, query, before.UnixMilli())
		if err != nil || last == 0 {
			return err
		}
		if err := tx.exec(ctx, `DELETE FROM removals WHERE removed_at < $1`, before.UnixMilli()); err != nil {
			return err
		}
		return tx.changeRevisionLog(ctx, func(log *record.RevisionLog) { log.PrunedUpTo = max(log.PrunedUpTo, last) })
	})
}

// StartRevisionEpoch ends the cursors of changes that were given out so far. A restored database needs that.
func (s *Store) StartRevisionEpoch(ctx context.Context) error {
	return s.Update(ctx, func(tx *Tx) error {
		// The epoch is random, as the same backup may be restored twice.
		return tx.changeRevisionLog(ctx, func(log *record.RevisionLog) { log.Epoch = rand.Uint32() })
	})
}

// RevisionLog returns which revisions the database can still tell of.
func (q Queries) RevisionLog(ctx context.Context) (*record.RevisionLog, error) {
	const query = `SELECT value FROM notes WHERE scope = $1 AND name = $2`
	log, err := queryOne(ctx, q, jsonField[record.RevisionLog], query, revisionLogScope, revisionLogNote)
	if errors.Is(err, record.ErrNotFound) {
		return new(record.RevisionLog), nil
	}
	return log, err
}

func (tx *Tx) changeRevisionLog(ctx context.Context, change func(*record.RevisionLog)) error {
	log, err := tx.RevisionLog(ctx)
	if err != nil {
		return err
	}
	change(log)
	return tx.putNote(ctx, revisionLogScope, revisionLogNote, log)
}

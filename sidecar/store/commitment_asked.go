package store

import (
	"context"
	"time"

	"example.com/akin/sidecar/record"
)

// OriginalsDueForCommitment returns a batch of the originals to which an archive is to be asked to commit.
func (q Queries) OriginalsDueForCommitment(ctx context.Context, archive string) ([]*record.Original, error) {
	const query = selectOriginals + ` WHERE archive = $1 AND held = TRUE AND commitment_due = TRUE LIMIT 500`
	return queryAll(ctx, q, originalFields, query, archive)
}

// MarkAsked records a request for storage commitment of some originals. It passes over those that are gone.
func (s *Store) MarkAsked(ctx context.Context, transactionUID string, originals []*record.Original) error {
	const insert = `INSERT INTO commitments_asked (transaction_uid, original, asked_at)
		SELECT $1, name, $2 FROM originals WHERE name = $3`
	now := time.Now().UnixMilli()
	return s.Update(ctx, func(tx *Tx) error {
		for _, o := range originals {
			if err := tx.exec(ctx, insert, transactionUID, now, o.Name); err != nil {
				return err
			}
			if err := tx.exec(ctx, `UPDATE originals SET commitment_due = FALSE WHERE name = $1`, o.Name); err != nil {
				return err
			}
		}
		return nil
	})
}

// OriginalsAskedIn returns the originals of a request for storage commitment that still wait for it.
func (q Queries) OriginalsAskedIn(ctx context.Context, transactionUID string) ([]*record.Original, error) {
	const query = selectOriginals + ` WHERE clash = ''
		AND name IN (SELECT original FROM commitments_asked WHERE transaction_uid = $1)`
	return queryAll(ctx, q, originalFields, query, transactionUID)
}

// SetFailureReason records why the archive does not commit to an original.
func (s *Store) SetFailureReason(ctx context.Context, o *record.Original, reason uint16) error {
	return s.exec(ctx, `UPDATE originals SET failure_reason = $2 WHERE name = $1`, o.Name, reason)
}

// UncommittedOriginals returns up to limit of the originals to which an archive has failed to commit, and then of those
// for which it was first asked before a time.
func (q Queries) UncommittedOriginals(
	ctx context.Context, archive string, askedBefore time.Time, limit int,
) ([]*record.Original, error) {
	const query = selectOriginals + ` WHERE archive` + unindexed + ` = $1 AND clash = ''
		AND name IN (SELECT original FROM commitments_asked)
		AND (failure_reason <> 0 OR name IN (SELECT original FROM commitments_asked WHERE asked_at < $2))
		ORDER BY failure_reason DESC, name LIMIT $3`
	return queryAll(ctx, q, originalFields, query, archive, askedBefore.UnixMilli(), limit)
}

package store

import (
	"context"
	"time"

	"example.com/akin/sidecar/record"
)

const owedColumns = `caller, transaction_uid, archive, relay_uid, stage, items, received_at, due_at`

const selectOwed = `SELECT ` + owedColumns + ` FROM commitments_owed`

func owedFields(c *record.OwedCommitment) []any {
	return []any{
		&c.Caller, &c.TransactionUID, &c.Archive, &c.RelayUID, &c.Stage, asJSON{&c.Items},
		asMillis{&c.Received}, asMillis{&c.Due},
	}
}

// AddOwedCommitment records a modality's request, in place of any that it has made under the same Transaction UID.
func (s *Store) AddOwedCommitment(ctx context.Context, c *record.OwedCommitment) error {
	const statement = `INSERT INTO commitments_owed (` + owedColumns + `) VALUES ($1, $2, $3, $4, $5, $6, $7, $7)
		ON CONFLICT (caller, transaction_uid)
		DO UPDATE SET archive = $3, relay_uid = $4, stage = $5, items = $6, received_at = $7, due_at = $7`
	args := []any{c.Caller, c.TransactionUID, c.Archive, c.RelayUID, c.Stage, asJSON{c.Items}, c.Received.UnixMilli()}
	return s.exec(ctx, statement, args...)
}

// SaveOwedCommitment saves the fields Stage, Items and Due of a request, unless it has left a stage meanwhile.
func (s *Store) SaveOwedCommitment(ctx context.Context, c *record.OwedCommitment, from record.CommitmentStage) error {
	const statement = `UPDATE commitments_owed SET stage = $3, items = $4, due_at = $5
		WHERE relay_uid = $1 AND stage = $2`
	return s.exec(ctx, statement, c.RelayUID, from, c.Stage, asJSON{c.Items}, c.Due.UnixMilli())
}

// DecidedCommitment returns a modality's request if its result is ready, or else [record.ErrNotFound].
func (q Queries) DecidedCommitment(ctx context.Context, caller, transactionUID string) (*record.OwedCommitment, error) {
	const query = selectOwed + ` WHERE caller = $1 AND transaction_uid = $2 AND stage = $3`
	return queryOne(ctx, q, owedFields, query, caller, transactionUID, record.CommitmentDecided)
}

// RelayedCommitment returns the request that waits for the archive's result under a UID, or [record.ErrNotFound].
func (q Queries) RelayedCommitment(ctx context.Context, relayUID string) (*record.OwedCommitment, error) {
	const query = selectOwed + ` WHERE relay_uid = $1 AND stage = $2`
	return queryOne(ctx, q, owedFields, query, relayUID, record.CommitmentRelayed)
}

// DueCommitments returns a batch of the requests for an archive on which it is time to work.
func (q Queries) DueCommitments(ctx context.Context, archive string, now time.Time) ([]*record.OwedCommitment, error) {
	const query = selectOwed + ` WHERE archive = $1 AND due_at <= $2 ORDER BY due_at LIMIT 16`
	return queryAll(ctx, q, owedFields, query, archive, now.UnixMilli())
}

// CountOwedCommitments counts the requests of a modality whose result it does not have.
func (q Queries) CountOwedCommitments(ctx context.Context, caller string) (int, error) {
	return queryValue[int](ctx, q, `SELECT COUNT(*) FROM commitments_owed WHERE caller = $1`, caller)
}

// RemoveOwedCommitment deletes a request whose result was ready.
func (s *Store) RemoveOwedCommitment(ctx context.Context, caller, transactionUID string) error {
	const statement = `DELETE FROM commitments_owed WHERE caller = $1 AND transaction_uid = $2 AND stage = $3`
	return s.exec(ctx, statement, caller, transactionUID, record.CommitmentDecided)
}

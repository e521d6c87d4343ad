package store

import "context"

// Tx is a transaction. Transactions run one after another, even those of different nodes.
type Tx struct {
	Queries
	afterCommit []func()
}

// AfterCommit has action run once the transaction has committed, and never if it has not.
// The actions run in the order in which they were given, before [Store.Update] returns. The store is free by then,
// so an action may start a transaction, and another transaction may have committed in between.
func (tx *Tx) AfterCommit(action func()) {
	tx.afterCommit = append(tx.afterCommit, action)
}

// Update runs change in a transaction, and commits it unless change returns an error.
func (s *Store) Update(ctx context.Context, change func(*Tx) error) error {
	tx, err := s.transact(ctx, change)
	if err != nil {
		return err
	}
	for _, action := range tx.afterCommit {
		action()
	}
	return nil
}

// transact is the part of [Store.Update] that holds the write mutex. It returns the committed transaction.
func (s *Store) transact(ctx context.Context, change func(*Tx) error) (*Tx, error) {
	s.write.Lock()
	defer s.write.Unlock()
	begun, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer begun.Rollback() //nolint:errcheck // It does nothing after a commit.

	tx := &Tx{Queries: s.engine.queries(begun)}
	tx.secret = s.secret
	if err := s.engine.afterBegin(ctx, tx); err != nil {
		return nil, err
	}
	if err := change(tx); err != nil {
		return nil, err
	}
	if err := s.engine.beforeCommit(ctx, tx); err != nil {
		return nil, err
	}
	return tx, begun.Commit()
}

// exec runs a statement that returns no rows.
func (tx *Tx) exec(ctx context.Context, statement string, args ...any) error {
	_, err := tx.sql.ExecContext(ctx, statement, args...)
	return err
}

// execCount runs a statement, and returns the number of rows that it changed.
func (tx *Tx) execCount(ctx context.Context, statement string, args ...any) (int64, error) {
	result, err := tx.sql.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// exec runs one statement in a transaction of its own.
func (s *Store) exec(ctx context.Context, statement string, args ...any) error {
	return s.Update(ctx, func(tx *Tx) error { return tx.exec(ctx, statement, args...) })
}

// execCount runs one statement in a transaction of its own, and returns the number of rows that it changed.
func (s *Store) execCount(ctx context.Context, statement string, args ...any) (int64, error) {
	var changed int64
	err := s.Update(ctx, func(tx *Tx) (err error) {
		changed, err = tx.execCount(ctx, statement, args...)
		return err
	})
	return changed, err
}

// execChanged is [Store.execCount], but tells only whether the statement changed any row.
func (s *Store) execChanged(ctx context.Context, statement string, args ...any) (bool, error) {
	changed, err := s.execCount(ctx, statement, args...)
	return changed > 0, err
}

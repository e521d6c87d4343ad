package store

import (
	"context"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/store/lock"
)

func TestActionsRunInOrderAfterACommitAndMayWrite(t *testing.T) {
	s := openSQLite(t)
	var steps []string
	update(t, s, func(ctx context.Context, tx *Tx) {
		tx.AfterCommit(func() {
			must(t, s.Block(ctx, "key"))
			steps = append(steps, "first action")
		})
		tx.AfterCommit(func() { steps = append(steps, "second action") })
		steps = append(steps, "change")
	})
	expect(t, steps, []string{"change", "first action", "second action"})
}

func TestNoActionRunsAfterARollback(t *testing.T) {
	err := openSQLite(t).Update(t.Context(), func(tx *Tx) error {
		tx.AfterCommit(func() { t.Error("the action ran") })
		return errStop
	})
	expectError(t, err, errStop)
}

func TestNothingCommitsUnderALostLock(t *testing.T) {
	ctx := t.Context()
	url := testrig.StartPostgres(t).URL
	loser := openPostgres(t, url)
	other := openPostgres(t, url)

	held, unlock, err := loser.Locks().Lock(ctx, "image")
	must(t, err)
	_, _, err = other.Locks().TryLock(ctx, "image")
	expectError(t, err, lock.ErrLocked)

	// Each node's session holds a lock of its own. Only the loser's holds a second.
	const dropSession = `SELECT pg_terminate_backend(pid, 60000) FROM pg_locks
		WHERE locktype = 'advisory' GROUP BY pid HAVING COUNT(*) = 2`
	expect(t, got(queryValues[bool](ctx, other.Queries, dropSession)), []bool{true})
	_, release, err := other.Locks().Lock(ctx, "image")
	must(t, err)

	expectError(t, loser.Block(context.WithoutCancel(held), "late"), lock.ErrLost)
	<-held.Done()
	unlock()
	release()

	held, unlock, err = loser.Locks().Lock(ctx, "image")
	must(t, err)
	defer unlock()
	expect(t, got(loser.Blocked(held, "late")), false)
}

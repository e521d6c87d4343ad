package store

import (
	"errors"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/store/lock"
)

func TestBehindPgBouncer(t *testing.T) {
	server := testrig.StartPostgres(t)

	t.Run("session mode keeps the contract, the settings and the locks", func(t *testing.T) {
		ctx := t.Context()
		url := testrig.StartPgBouncer(t, server, "pool_mode = session").URL
		_, err := CheckPostgres(ctx, url)
		must(t, err)
		holder := openPostgres(t, url)
		other := openPostgres(t, url)
		fill(t, holder)
		checkFilled(t, holder)
		checkWritersTakeTurns(t, holder, other)
		expect(t, got(queryValue[string](ctx, holder.Queries, `SHOW idle_in_transaction_session_timeout`)), "30s")

		_, _, err = holder.Locks().Lock(ctx, "image")
		must(t, err)
		_, _, err = other.Locks().TryLock(ctx, "image")
		expectError(t, err, lock.ErrLocked)
		// The pooler keeps its connection to the server when a node leaves, but not that node's locks.
		holder.Locks().Close()
		_, _, err = other.Locks().Lock(ctx, "image")
		must(t, err)
	})

	t.Run("other modes are refused with the cause", func(t *testing.T) {
		for _, settings := range []string{
			"pool_mode = transaction",
			"pool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 3",
			"pool_mode = statement",
		} {
			url := testrig.StartPgBouncer(t, server, settings).URL
			_, err := OpenPostgres(t.Context(), url)
			expectError(t, err, lock.ErrSharedConnection)
			_, err = CheckPostgres(t.Context(), url)
			expectError(t, err, lock.ErrSharedConnection)
		}
	})

	t.Run("a change to transaction mode gives no lock to two nodes", func(t *testing.T) {
		ctx := t.Context()
		pooler := testrig.StartPgBouncer(t, server, "pool_mode = session")
		holder := openPostgres(t, pooler.URL)
		other := openPostgres(t, pooler.URL)
		_, _, err := holder.Locks().Lock(ctx, "duty")
		must(t, err)

		pooler.Reload("pool_mode = transaction")
		testrig.Eventually(t, "the sharing to be noticed", func() bool {
			// This query ends with the holder's connection back in the pool.
			_, _ = holder.Locks().Announced(ctx, "anything")
			_, _, err := other.Locks().TryLock(ctx, "duty")
			if err == nil {
				t.Fatal("two nodes hold one lock")
			}
			_, holderErr := holder.Locks().Announced(ctx, "anything")
			return errors.Is(errors.Join(err, holderErr), lock.ErrSharedConnection)
		})
	})
}

package lock

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

// Locks in PostgreSQL are tested in package store, along with the transactions that they guard.

func mustLock(t *testing.T, table *Table, name string) (unlock func()) {
	t.Helper()
	_, unlock, err := table.Lock(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return unlock
}

func TestLockKeepsOutOtherHoldersOfItsNameOnly(t *testing.T) {
	table := Local()
	unlock := mustLock(t, table, "image")
	if _, _, err := table.TryLock(t.Context(), "image"); !errors.Is(err, ErrLocked) {
		t.Errorf("a second holder got %v", err)
	}
	mustLock(t, table, "other image")
	unlock()
	mustLock(t, table, "image")
}

func TestWaiterGetsTheLockAsSoonAsItIsReleased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := Local()
		start := time.Now()
		time.AfterFunc(time.Minute, mustLock(t, table, "image"))
		mustLock(t, table, "image")
		if waited := time.Since(start); waited != time.Minute {
			t.Errorf("it waited %v for a lock that was held for a minute", waited)
		}
	})
}

func TestWaiterGivesUpWhenItsContextEnds(t *testing.T) {
	table := Local()
	mustLock(t, table, "image")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := table.Lock(ctx, "image"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestStandbyTakesOverADutyWhenTheLeaderStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := Local()
		leading := make(chan string, 2)
		lead := func(ctx context.Context, name string) {
			table.Lead(ctx, "sweep", func(held context.Context) {
				leading <- name
				<-held.Done()
			})
		}
		leaderContext, stopLeader := context.WithCancel(t.Context())
		go lead(leaderContext, "leader")
		<-leading

		go lead(t.Context(), "standby")
		time.Sleep(time.Minute)
		if len(leading) > 0 {
			t.Error("two led at once")
		}
		stopLeader()
		if next := <-leading; next != "standby" {
			t.Errorf("the %s took over", next)
		}
	})
}

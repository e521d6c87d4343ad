package background

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestWorkLeavesACoreOnlyWhileSearchesCome(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPriority(3)
		check := func(when string, want int32) {
			var begun atomic.Int32
			var workers sync.WaitGroup
			for range 4 {
				workers.Go(func() {
					defer p.AcquireCore()()
					begun.Add(1)
					time.Sleep(time.Millisecond)
				})
			}
			synctest.Wait()
			if begun.Load() != want {
				t.Errorf("%s: %d of 4 work at once, want %d", when, begun.Load(), want)
			}
			workers.Wait()
		}
		check("before any search", 4)
		p.NoteSearch()
		check("after a search", 2)
		time.Sleep(searchesExpectedFor)
		check("after a pause", 4)
	})
}

package catalogue

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.com/akin/sidecar/config"
)

func TestWorkLeavesACoreOnlyWhileSearchesCome(t *testing.T) {
	defer func(cores int) { config.Cores = cores }(config.Cores)
	config.Cores = 3
	synctest.Test(t, func(t *testing.T) {
		var p Precedence
		check := func(when string, want int32) {
			var begun atomic.Int32
			var workers sync.WaitGroup
			for range 4 {
				workers.Go(func() {
					defer p.Yield()()
					begun.Add(1)
					time.Sleep(time.Millisecond)
				})
			}
			if synctest.Wait(); begun.Load() != want {
				t.Errorf("%s: %d of 4 work at once, want %d", when, begun.Load(), want)
			}
			workers.Wait()
		}
		check("before any search", 4)
		p.Searching()
		check("after a search", 2)
		time.Sleep(searchLull)
		check("after a lull", 4)
	})
}

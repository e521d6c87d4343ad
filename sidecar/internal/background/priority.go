package background

import (
	"context"
	"sync/atomic"
	"time"

	"example.com/akin/internal/cores"
)

const (
	// searchesExpectedFor is how long after a search a core is kept free for the next.
	searchesExpectedFor = 2 * time.Second
	// Old images wait for new ones in steps of liveCheckEvery, but no longer than longestWaitForLive.
	liveCheckEvery     = 20 * time.Millisecond
	longestWaitForLive = 2 * time.Second
)

// Priority puts searches before new images, and new images before old ones. Go has no priorities of its own:
// when every core is describing images, a request gets only its share of one. It is safe for concurrent use.
type Priority struct {
	coreCount  int
	lastSearch atomic.Pointer[time.Time]
	// spareCores has a slot for each core that may describe images while searches are expected.
	spareCores chan struct{}
	// live counts the new images that are being handled.
	live atomic.Int32
}

// NewPriority returns the priorities of a process that may keep so many cores busy.
func NewPriority(coreCount int) *Priority {
	return &Priority{coreCount: coreCount, spareCores: make(chan struct{}, max(1, coreCount-1))}
}

// NoteSearch keeps a core free for a while, as more searches are likely to follow.
func (p *Priority) NoteSearch() { p.lastSearch.Store(new(time.Now())) }

// AcquireCore waits for a core that searches do not need. Call it before taking the lock of an image,
// or a search for that image might wait behind the lock.
func (p *Priority) AcquireCore() (release func()) {
	last := p.lastSearch.Load()
	if last == nil || time.Since(*last) > searchesExpectedFor {
		return func() {}
	}
	p.spareCores <- struct{}{}
	return func() { <-p.spareCores }
}

// BehindSearches returns the context for a long computation, such as training, that leaves searches their core.
func (p *Priority) BehindSearches(ctx context.Context) context.Context {
	return cores.WithLimit(ctx, cores.Limit{Workers: p.coreCount, Acquire: p.AcquireCore})
}

// BeginLive notes that a new image is being handled, until the result is called.
func (p *Priority) BeginLive() (end func()) {
	p.live.Add(1)
	return func() { p.live.Add(-1) }
}

// WaitForLive returns when no new image is being handled. It gives up after a while, so that a busy day does not
// stop all other work.
func (p *Priority) WaitForLive(ctx context.Context) {
	for range longestWaitForLive / liveCheckEvery {
		if p.live.Load() == 0 || !Sleep(ctx, liveCheckEvery, nil) {
			return
		}
	}
}

package catalogue

import (
	"sync"
	"sync/atomic"
	"time"

	"example.com/akin/sidecar/config"
)

// searchLull is how long after a search the next is still expected.
const searchLull = 2 * time.Second

// Precedence keeps a core free for searches while they come. Go has no priorities: when every
// core is describing images, a request gets only its share of one.
// The zero value is ready for use.
type Precedence struct {
	lastSearch atomic.Pointer[time.Time]
	once       sync.Once
	cores      chan struct{}
}

// Searching notes a search.
func (p *Precedence) Searching() { p.lastSearch.Store(new(time.Now())) }

// Yield returns when work that nobody is waiting for may go on. Call it before [Catalogue.Lock].
func (p *Precedence) Yield() (done func()) {
	if last := p.lastSearch.Load(); last == nil || time.Since(*last) > searchLull {
		return func() {}
	}
	p.once.Do(func() { p.cores = make(chan struct{}, max(1, config.Cores-1)) })
	p.cores <- struct{}{}
	return func() { <-p.cores }
}

package archive

import (
	"context"
	"errors"
	"math/bits"
	"sync"
	"time"

	"example.com/akin/sidecar/internal/background"
)

const (
	// The load stays between these numbers of open requests.
	leastLoad    = 0.1
	greatestLoad = 8
	// Each prompt answer adds loadStep to the load, and each slow one multiplies it by loadCut.
	loadStep = 0.02
	loadCut  = 0.8
	// Answers are slow once they take slowFactor times as long as they did at best, and slowMargin more.
	slowFactor = 1.5
	slowMargin = 25 * time.Millisecond
	// recentAnswers is about how many answers make up the recent response time.
	recentAnswers = 16
	// forgetBestAfter is the time in which the best response time doubles, unless it is reached again.
	// So an archive that has become slower for good, such as for its oldest images, is at last taken as it is.
	forgetBestAfter = time.Hour
	longestRest     = 10 * time.Second
)

// Pace keeps the work that nobody waits for, such as a backfill, from slowing an archive down for its other users.
//
// It holds the load, which is the number of requests that are open on average. That starts at one, grows while the
// archive answers as promptly as it can, and is cut when the answers take longer. Below one, a rest follows each request.
// The zero value is ready for use, and it is safe for concurrent use.
type Pace struct {
	mu sync.Mutex
	// extraLoad is the load less one.
	extraLoad float64
	open      int
	// bySize has the response times by the size of the answer, since a large object always takes longer.
	bySize map[int]*responseTimes
	// ended is raised when a request has ended.
	ended background.Signal
}

// responseTimes are those of the answers whose sizes are within a factor of two.
type responseTimes struct {
	recent, best time.Duration
	answers      int
	updated      time.Time
}

// Do makes a request when its turn has come. The request returns the size of its answer.
func (p *Pace) Do(ctx context.Context, request func() (size int, err error)) error {
	if err := p.begin(ctx); err != nil {
		return err
	}
	start := time.Now()
	size, err := request()
	rest := p.adjust(size, time.Since(start), err)
	// The request counts as open during the rest, which holds up the next but not its own caller.
	time.AfterFunc(rest, p.end)
	return err
}

func (p *Pace) begin(ctx context.Context) error {
	for {
		ended := p.ended.Next()
		if p.tryToBegin() {
			return nil
		}
		select {
		case <-ended:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *Pace) tryToBegin() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	hasRoom := p.open == 0 || float64(p.open) <= p.extraLoad
	if hasRoom {
		p.open++
	}
	return hasRoom
}

func (p *Pace) end() {
	p.mu.Lock()
	p.open--
	p.mu.Unlock()
	p.ended.Raise()
}

// adjust changes the load after an answer, and returns the rest that keeps to it.
func (p *Pace) adjust(size int, took time.Duration, err error) (rest time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	load := 1 + p.extraLoad
	failed := err != nil && !errors.Is(err, ErrAbsent)
	times := p.timesFor(size)
	if !failed {
		times.add(took)
	}
	switch {
	case failed || times.isSlow(took):
		load = max(load*loadCut, leastLoad)
	case times.isKnown():
		load = min(load+loadStep, greatestLoad)
	}
	p.extraLoad = load - 1
	if load >= 1 {
		return 0
	}
	return min(time.Duration(float64(took)*(1/load-1)), longestRest)
}

func (p *Pace) timesFor(size int) *responseTimes {
	class := bits.Len(uint(size))
	if p.bySize == nil {
		p.bySize = map[int]*responseTimes{}
	}
	if p.bySize[class] == nil {
		p.bySize[class] = new(responseTimes)
	}
	return p.bySize[class]
}

// add notes the time of one more answer.
func (r *responseTimes) add(took time.Duration) {
	wasKnown := r.isKnown()
	r.answers++
	r.recent += (took - r.recent) / time.Duration(min(r.answers, recentAnswers))
	if wasKnown {
		forgotten := min(float64(time.Since(r.updated))/float64(forgetBestAfter), 1)
		r.best = min(r.recent, time.Duration(float64(r.best)*(1+forgotten)))
	} else {
		r.best = r.recent
	}
	r.updated = time.Now()
}

// isKnown tells that there have been enough answers to go by.
func (r *responseTimes) isKnown() bool { return r.answers >= recentAnswers }

// isSlow tells that both the last answer and the recent ones on average were slow.
// So neither one slow answer counts, nor an average that prompt answers are already mending.
func (r *responseTimes) isSlow(last time.Duration) bool {
	limit := time.Duration(slowFactor*float64(r.best)) + slowMargin
	return r.recent > limit && last > limit
}

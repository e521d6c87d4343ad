// Package pipeline moves work between the archives and the catalogue: it
// publishes the archives' changes, handles storage events, walks through older
// images, and sends the reports in the outbox.
//
// Each archive has its own goroutines and its own back-off, so that one that is
// down holds up no other.
package pipeline

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/receive"
)

// Pipeline serves all the configured archives.
type Pipeline struct {
	// Bus must be set before [Pipeline.Run]. It stays nil in a command that only opens the data folder.
	Bus *bus.Bus
	// Spool holds what has been pushed to Akin.
	Spool *receive.Spool

	catalogue *catalogue.Catalogue
	log       *slog.Logger
	lanes     map[string]*Lane

	// decoding bounds the objects being decoded, however many archives there are.
	decoding chan struct{}
	// live counts the events being handled. Other work gives way to them.
	live atomic.Int32
}

// Lane is the part of the pipeline that serves one archive.
type Lane struct {
	*Pipeline
	cfg     *config.Archive
	archive archive.Archive
	log     *slog.Logger

	inFlight      sync.RWMutex // read-locked for each piece of work
	backfillAsked catalogue.Bell
	originalsDue  catalogue.Bell
	faults        sync.Map // the last error of each activity that is failing, by its name
}

// New returns a pipeline that does nothing until it is run.
func New(c *catalogue.Catalogue, shelf receive.Shelf, log *slog.Logger) *Pipeline {
	p := &Pipeline{catalogue: c, log: log, lanes: map[string]*Lane{}, decoding: make(chan struct{}, config.Cores)}
	p.Spool = receive.New(c.Config, c.Store, shelf, log)
	for name, cfg := range c.Config.Archives {
		p.lanes[name] = &Lane{
			Pipeline: p, cfg: cfg, log: log.With("archive", name),
			archive: archive.Open(cfg, c.Store.Notes("archive/"+name)),
		}
	}
	return p
}

// Lane returns the lane of an archive, or nil.
func (p *Pipeline) Lane(name string) *Lane { return p.lanes[name] }

// lock keeps the lane's other work, on every node, away from an instance. Take it before the catalogue's.
func (l *Lane) lock(ctx context.Context, uid string) (held context.Context, unlock func(), err error) {
	return l.catalogue.Store.Lock(ctx, "fetch "+l.cfg.Name+" "+uid)
}

// workers is the number of objects of one archive that are handled at once. Some wait for the network or the disk.
func workers() int { return min(config.Cores+1, 16) }

// firstContact is how long the start waits for the archives' feeds.
const firstContact = 3 * time.Second

// Run works until ctx ends. It calls ready once what is stored in an archive
// that answers can no longer be mistaken for an older image.
func (p *Pipeline) Run(ctx context.Context, ready func()) {
	var running, contacted sync.WaitGroup
	db := p.catalogue.Store
	for name, l := range p.lanes {
		done := func() {}
		if _, ok := l.archive.(archive.Feed); ok {
			contacted.Add(1)
			done = sync.OnceFunc(contacted.Done)
			time.AfterFunc(firstContact, done)
		}
		running.Go(func() { db.Lead(ctx, "archive "+name, func(ctx context.Context) { l.lead(ctx, done) }) })
		for range workers() {
			running.Go(func() { l.consume(ctx) })
		}
	}
	running.Go(func() { db.Lead(ctx, "refresh", p.keepFresh) })
	if p.catalogue.Config.Clustered() {
		running.Go(func() { db.Lead(ctx, "sweep", p.keepSwept) })
	}
	contacted.Wait()
	ready()
	<-ctx.Done()
	running.Wait()
}

// lead does what is for one node at a time, until ctx ends. It calls contacted after each poll of the feed.
// All that it goes by is in the database, so another node can go on where it stops.
func (l *Lane) lead(ctx context.Context, contacted func()) {
	if l.catalogue.Config.Clustered() {
		l.log.Info("this node now polls the archive and sends its reports")
	}
	var running sync.WaitGroup
	repeat := func(activity string, step func(context.Context) (time.Duration, error), bell *catalogue.Bell) {
		running.Go(func() { l.repeat(ctx, activity, func() (time.Duration, error) { return step(ctx) }, bell) })
	}
	if feed, ok := l.archive.(archive.Feed); ok {
		repeat("change feed", func(ctx context.Context) (time.Duration, error) {
			defer contacted()
			return feed.Poll(ctx, func(changes archive.Changes) error { return l.publish(ctx, changes) })
		}, nil)
	}
	repeat("outbox", l.sendReports, &l.catalogue.ReportsDue)
	repeat("announcing pushed objects", l.announce, &l.Spool.Arrived)
	repeat("spool", l.handOver, &l.originalsDue)
	repeat("spool watch", l.watchSpool, nil)
	running.Go(func() { l.RunBackfills(ctx) })
	running.Go(func() { l.keepReconciled(ctx) })
	running.Wait()
	l.faults.Clear() // they are for the next leader to find
}

// giveWay returns when no event is being handled, or after a while, so that a busy day does not stop other work.
func (p *Pipeline) giveWay(ctx context.Context) {
	for range 100 {
		if p.live.Load() == 0 || !sleep(ctx, 20*time.Millisecond, nil) {
			return
		}
	}
}

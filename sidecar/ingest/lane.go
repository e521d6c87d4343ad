package ingest

import (
	"context"
	"sync"

	"example.com/akin/dimse"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/config"
)

// Lane is the part of ingest that serves one archive.
type Lane struct {
	Link       *archive.Link
	Backfiller *Backfiller
	Reconciler *Reconciler
	Reports    *ReportChecker

	indexer  *indexer
	feed     *feed
	handover *handover
	provider *commitmentProvider
	openings openings
}

func newLane(in *Ingest, link *archive.Link) *Lane {
	name := link.Config.Name
	indexer := &indexer{Ingest: in, link: link, name: name, originalsDue: in.parts.Signals.Named("originals." + name)}
	indexer.stall.monitor = link.Monitor
	backfiller := &Backfiller{indexer: indexer, changed: in.parts.Signals.Named("backfill." + name)}
	feed := &feed{indexer: indexer, backfiller: backfiller}
	return &Lane{
		Link:       link,
		Backfiller: backfiller,
		Reconciler: &Reconciler{indexer: indexer, backfiller: backfiller, feed: feed},
		Reports:    &ReportChecker{indexer: indexer},
		indexer:    indexer,
		feed:       feed,
		handover:   &handover{indexer: indexer},
		provider:   &commitmentProvider{indexer: indexer, changed: in.parts.Signals.Named("commitments." + name)},
	}
}

// workersPerArchive is how many objects of one archive are handled at once. Half wait for the network or the disk.
func workersPerArchive() int { return min(2*config.Cores+1, 16) }

// Consume handles the archive's events until ctx ends. Every node may run it.
func (l *Lane) Consume(ctx context.Context) {
	var workers sync.WaitGroup
	for range workersPerArchive() {
		workers.Go(func() { l.indexer.consume(ctx) })
	}
	workers.Wait()
}

// Watch looks for what the archive holds and what has been pushed for it, until ctx ends. Run it on one node at a
// time. All that it goes by is in the database, so another node can go on where this one stops.
// It calls polled after each poll of the archive's change feed, and at once if there is no feed.
func (l *Lane) Watch(ctx context.Context, polled func()) {
	var duties sync.WaitGroup
	duties.Go(func() { l.Link.Probe(ctx) })
	duties.Go(func() { l.feed.run(ctx, polled) })
	duties.Go(func() { l.feed.keepCheckpoint(ctx) })
	duties.Go(func() { l.handover.run(ctx) })
	duties.Go(func() { l.provider.run(ctx) })
	duties.Go(func() { l.Backfiller.Run(ctx) })
	duties.Go(func() { l.Reconciler.run(ctx) })
	duties.Go(func() { l.keepRepaired(ctx) })
	duties.Go(func() { l.keepFilled(ctx) })
	duties.Go(func() { l.keepReconsidering(ctx) })
	duties.Go(func() { l.indexer.watchDeletions(ctx) })
	duties.Go(func() { l.Link.Monitor.Repeat(ctx, "deleting old tombstones", nil, l.indexer.deleteOldTombstones) })
	duties.Wait()
}

// HasFeed tells whether Akin polls the archive for its changes.
func (l *Lane) HasFeed() bool {
	_, ok := l.Link.Archive.(archive.Feed)
	return ok
}

// ReadFeed does for a command what polling does for a server: it lets a listing start from the archive's present state.
func (l *Lane) ReadFeed(ctx context.Context) { l.feed.readWithoutQueue(ctx) }

// TakeMoved takes an object that has come to the DICOM port if it answers a C-MOVE of Akin's, and so is no push.
func (l *Lane) TakeMoved(object *dimse.Object) (taken bool, err error) {
	if mover, ok := l.Link.Archive.(archive.Mover); ok {
		return mover.Moved(object)
	}
	return false, nil
}

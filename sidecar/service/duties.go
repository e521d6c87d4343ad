package service

import (
	"context"
	"errors"
	"sync"
	"time"

	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/store"
)

const (
	// firstPollTimeout is how long the start waits for an archive's change feed.
	firstPollTimeout = 3 * time.Second
	// sweepEvery is also the age below which a pushed object without a record is left to the node that is taking it.
	sweepEvery = 10 * time.Minute
)

// work does all the background work of a worker, until ctx ends. It calls ready once every archive that answers has
// been polled. From then on, a new image can no longer be mistaken for one that was there before.
func (s *Service) work(ctx context.Context, ready func()) {
	var duties, firstPolls sync.WaitGroup
	// lead runs a duty on one node at a time.
	lead := func(name string, duty func(context.Context)) {
		duties.Go(func() { s.storage.db.Locks().Lead(ctx, name, duty) })
	}

	for name := range s.cfg.Archives {
		lane := s.parts.Ingest.Lane(name)
		polled := func() {}
		if lane.HasFeed() {
			firstPolls.Add(1)
			polled = sync.OnceFunc(firstPolls.Done)
			time.AfterFunc(firstPollTimeout, polled)
		}
		duties.Go(func() { lane.Consume(ctx) })
		lead(archiveDuty(name), func(ctx context.Context) { s.leadArchive(ctx, lane, polled) })
	}
	for _, to := range s.parts.Outbox.Destinations() {
		lead("destination "+to.Name(), func(ctx context.Context) { s.parts.Outbox.Deliver(ctx, to, s.log) })
	}
	if s.cfg.Syslog != nil {
		lead("syslog", func(ctx context.Context) { s.parts.Audit.SendToSyslog(ctx, s.log) })
	}
	duties.Go(func() { s.parts.Learner.Run(ctx) })
	lead("refresh", s.parts.Catalogue.KeepRefreshed)
	lead("fill", s.repeat("preparing stored images for look-up", ingest.FillEvery, s.parts.Ingest.FillFromRecords))
	lead("rankings", s.parts.Rankings.Run)
	lead("miniatures", s.repeat("making miniatures", 24*time.Hour, s.parts.Radiographs.AddMissingMiniatures))
	lead("housekeeping", s.repeat("housekeeping", time.Hour, s.deleteExpired))
	if s.storage.shared() {
		lead("sweep", s.repeat("sweeping the spool", sweepEvery, s.sweepSpool))
	}

	firstPolls.Wait()
	ready()
	duties.Wait()
}

// leadArchive does what only one node at a time may do for an archive.
func (s *Service) leadArchive(ctx context.Context, lane *ingest.Lane, polled func()) {
	var sharing sync.WaitGroup
	defer sharing.Wait()
	if s.storage.shared() {
		lane.Link.Log.Info("this node now polls the archive and sends its reports")
		sharing.Go(func() { s.shareFaults(ctx, lane.Link) })
	}
	s.withReports(ctx, lane, func() { lane.Watch(ctx, polled) })
	// The next leader finds the faults for itself.
	lane.Link.Monitor.Reset()
}

// withReports sends an archive's reports while work runs, which must be until ctx ends.
func (s *Service) withReports(ctx context.Context, lane *ingest.Lane, work func()) {
	var sending sync.WaitGroup
	sending.Go(func() { s.parts.Outbox.DeliverReports(ctx, s.parts.Outbox.ReportsTo(lane.Link, lane.Reports)) })
	work()
	sending.Wait()
}

// repeat returns a duty that does a chore at an interval, and logs its failures.
func (s *Service) repeat(name string, interval time.Duration, chore func(context.Context) error) func(context.Context) {
	return func(ctx context.Context) {
		for {
			if err := chore(ctx); err != nil && ctx.Err() == nil {
				s.log.Warn(name, "error", err)
			}
			if !background.Sleep(ctx, interval, nil) {
				return
			}
		}
	}
}

// deleteExpired removes what is kept only for a time, and the snapshots that killed backups have left.
func (s *Service) deleteExpired(ctx context.Context) error {
	RemoveAbandonedWorkFolders(s.cfg.Data, store.SnapshotPrefix)
	now := time.Now()
	return errors.Join(
		s.parts.Catalogue.DeleteAbsentWork(ctx, now),
		s.parts.Cervigrams.DeleteStrayDrawings(ctx, now),
		s.parts.Ingest.DeleteOldRefusals(ctx, now),
		s.parts.Texts.DeleteUnmatched(ctx, now),
		s.parts.Catalogue.PruneRemovals(ctx, now),
		s.expireDeliveries(ctx, now),
	)
}

func (s *Service) expireDeliveries(ctx context.Context, now time.Time) error {
	expired, err := s.parts.Outbox.ExpireDeliveries(ctx, now.AddDate(0, 0, -s.cfg.UndeliveredDays))
	if expired > 0 {
		s.log.Warn("dropped the deliveries that have waited for longer than undelivered_days", "deliveries", expired)
	}
	return err
}

func (s *Service) sweepSpool(ctx context.Context) error {
	return s.spool.Sweep(ctx, time.Now().Add(-sweepEvery))
}

package ingest_test

import (
	"context"
	"sync"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/internal/sitetest"
)

// oneImageAnHour lets a backfill fetch its first image, and no other while a test lasts.
const oneImageAnHour = 1.0 / 3600

// runBackfills does the site's backfills until stop is called, or the test ends.
func runBackfills(s *sitetest.Site) (stop func()) {
	ctx, cancel := context.WithCancel(s.Context())
	var running sync.WaitGroup
	running.Go(func() { s.Lane.Backfiller.Run(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	s.Cleanup(stop)
	return stop
}

func awaitBackfill(s *sitetest.Site, what string, wanted func(*ingest.Backfill) bool) (job *ingest.Backfill) {
	s.Helper()
	testrig.Eventually(s, what, func() bool {
		var err error
		job, err = s.Lane.Backfiller.Latest(s.Context())
		s.Must(err)
		return wanted(job)
	})
	return job
}

func TestABackfillCountsWithinAPageAndKeepsItsCountsWhenItIsInterrupted(t *testing.T) {
	s := sitetest.New(t)
	archiveRadiographs(s, 3)
	backfiller := s.Lane.Backfiller
	s.Must(backfiller.Start(t.Context(), ingest.Plan{Rate: oneImageAnHour}))
	runBackfills(s)
	job := awaitBackfill(s, "the first image to count", func(job *ingest.Backfill) bool { return job.Checked() == 1 })
	if job.Seen() != 3 || job.Total() != 3 || job.Fetched != 1 {
		t.Errorf("within the page: %+v", job)
	}

	s.Must(backfiller.Start(t.Context(), ingest.Plan{}))
	job = awaitBackfill(s, "the end", func(job *ingest.Backfill) bool { return job.Done })
	if job.Checked() != 3 || job.Seen() != 3 || job.Fetched != 3 {
		t.Errorf("at the end: %+v", job)
	}
}

func TestAPausedOrStoppedBackfillIsResumedWithItsPlan(t *testing.T) {
	s := sitetest.New(t)
	archiveRadiographs(s, 3)
	backfiller := s.Lane.Backfiller
	if backfiller.Pause(t.Context()) == nil || backfiller.Resume(t.Context()) == nil {
		t.Error("a backfill that does not exist was paused or resumed")
	}

	plan := ingest.Plan{From: "20240101", To: "20241231", Rate: 1000}
	s.Must(backfiller.Start(t.Context(), plan))
	s.Must(backfiller.Pause(t.Context()))
	runBackfills(s)
	s.Reconcile()
	if fetches := s.Archive.Fetches(); fetches > 0 {
		t.Errorf("%d images were fetched during the pause", fetches)
	}

	s.Must(backfiller.Stop(t.Context()))
	s.Must(backfiller.Resume(t.Context()))
	job := awaitBackfill(s, "the end", func(job *ingest.Backfill) bool { return job.Done })
	if job.Plan != plan || job.Fetched != 3 {
		t.Errorf("at the end: %+v", job)
	}
}

package ingest_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/internal/sitetest"
)

// datedArchive keeps to the first date of a listing.
type datedArchive struct {
	*sitetest.Archive
	// dates has the study date of each instance, by its UID.
	dates map[string]string
}

func (a datedArchive) List(ctx context.Context, scope archive.Scope, cursor string) (archive.Changes, string, error) {
	page, next, err := a.Archive.List(ctx, scope, cursor)
	isEarlier := func(i event.Instance) bool { return a.dates[i.SOPInstanceUID] < scope.From }
	page.Stored = slices.DeleteFunc(page.Stored, isEarlier)
	return page, next, err
}

func TestReconciliationLeavesOutWhatAStoppedBackfillLeftOut(t *testing.T) {
	s := sitetest.New(t)
	pacs := datedArchive{Archive: s.Archive, dates: map[string]string{}}
	s.Lane.Link.Archive = pacs
	store := func(uid, date string) {
		pacs.dates[uid] = date
		s.Archived(sitetest.Image{UID: uid, Study: "1." + uid, Date: date}.Radiograph())
	}
	backfiller := s.Lane.Backfiller
	startAndStop := func() {
		s.Must(backfiller.Start(t.Context(), ingest.Plan{}))
		s.Must(backfiller.Stop(t.Context()))
	}
	runToEnd := func(plan ingest.Plan) {
		s.Must(backfiller.Start(t.Context(), plan))
		stop := runBackfills(s)
		awaitBackfill(s, "the end", func(job *ingest.Backfill) bool { return job.Done })
		stop()
	}

	store("2.1", "20010101")
	store("2.2", time.Now().Format("20060102"))
	startAndStop()
	s.Reconcile()
	if s.Find("2.1") != nil || s.Find("2.2") == nil {
		t.Fatal("after a stop, a reconciliation is to find the new image and not the old one")
	}

	runToEnd(ingest.Plan{From: "20200101"})
	s.Reconcile()
	if s.Find("2.1") != nil {
		t.Fatal("a backfill of some dates has undone the stop")
	}

	// Once all has been indexed, no later stop leaves anything out.
	runToEnd(ingest.Plan{})
	store("2.3", "20020202")
	startAndStop()
	s.Reconcile()
	if s.Find("2.3") == nil {
		t.Error("an old study that came without an event is not found")
	}
}

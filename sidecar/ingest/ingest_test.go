package ingest_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

func archiveRadiographs(s *sitetest.Site, n int) {
	for seed := range n {
		s.Archived(sitetest.Image{UID: fmt.Sprint("2.", seed+1), Seed: uint64(seed)}.Radiograph())
	}
}

func expectCounts(s *sitetest.Site, want ingest.Counts) {
	s.Helper()
	if got, err := s.Ingest.Count(s.Context(), sitetest.ArchiveName); got != want || err != nil {
		s.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestEveryObjectEndsIndexedSkippedOrFailed(t *testing.T) {
	s := sitetest.New(t)
	archiveRadiographs(s, 1)
	doseSheet := sitetest.Image{UID: "3.1"}.Radiograph()
	doseSheet.Set(tag.SeriesDescription, "Dose Report")
	s.Archived(doseSheet)
	damaged := sitetest.Image{UID: "3.2"}.Radiograph()
	s.Archive.Put(intake.Name(damaged), s.Encode(damaged)[:2000])

	s.Reconcile()
	if s.Find("2.1") == nil {
		t.Error("the radiograph is not indexed")
	}
	expectCounts(s, ingest.Counts{Skipped: 1, DeadLetters: 1})

	// Only what failed is fetched again.
	before := s.Archive.Fetches()
	s.Reconcile()
	if again := s.Archive.Fetches() - before; again != 1 {
		t.Errorf("%d objects were fetched again", again)
	}

	s.Archived(damaged)
	if retried, err := s.Lane.Retry(t.Context(), ""); retried != 1 || err != nil || s.Find("3.2") == nil {
		t.Errorf("%d were retried, %v", retried, err)
	}
	expectCounts(s, ingest.Counts{Skipped: 1})
}

func TestAnObjectUnderAnotherUIDIsNotIndexed(t *testing.T) {
	s := sitetest.New(t)
	object := sitetest.Image{UID: "2.1"}.Radiograph()
	listed := intake.Name(object)
	listed.SOPInstanceUID = "2.2"
	s.Archive.Put(listed, s.Encode(object))
	s.Reconcile()
	if s.Find("2.1") != nil || s.Find("2.2") != nil {
		t.Error("it is indexed")
	}
	expectCounts(s, ingest.Counts{DeadLetters: 1})
}

func TestReconciliationDoubtsAnArchiveThatDeniesEverything(t *testing.T) {
	s := sitetest.New(t)
	archiveRadiographs(s, 3)
	s.Reconcile()

	s.Archive.Delete("2.1")
	if result, err := s.Lane.Reconciler.Reconcile(t.Context(), false); result.Removed != 1 || err != nil {
		t.Errorf("after one deletion: %+v, %v", result, err)
	}
	s.Archive.Delete("2.2")
	s.Archive.Delete("2.3")
	_, err := s.Lane.Reconciler.Reconcile(t.Context(), false)
	if _, doubted := errors.AsType[record.Conflict](err); !doubted || s.Find("2.2") == nil {
		t.Errorf("with an empty archive: %v", err)
	}
	if result := s.Reconcile(); result.Removed != 2 {
		t.Errorf("with trust: %+v", result)
	}
}

func TestABackfillRunsToItsEndAndCanBeReplaced(t *testing.T) {
	s := sitetest.New(t)
	archiveRadiographs(s, 3)
	backfiller := s.Lane.Backfiller
	latest := func() *ingest.Backfill {
		job, err := backfiller.Latest(t.Context())
		s.Must(err)
		return job
	}

	s.Must(backfiller.Start(t.Context(), ingest.Plan{}))
	if found := s.Reconcile().Found; found != 0 {
		t.Errorf("a reconciliation overtook the backfill by %d images", found)
	}
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { backfiller.Run(ctx) })
	for !latest().Done {
		time.Sleep(time.Millisecond)
	}
	stop()
	running.Wait()
	if job := latest(); job.Listed != 3 || job.Fetched != 3 || s.Find("2.1").Live {
		t.Errorf("got %+v", job)
	}

	s.Must(backfiller.Start(t.Context(), ingest.Plan{From: "20240101"}))
	if job := latest(); job.Done || job.Listed != 0 {
		t.Errorf("a new backfill starts at %+v", job)
	}
	s.Must(backfiller.Stop(t.Context()))
	if job := latest(); !job.Stopped || job.From != "20240101" {
		t.Errorf("after a stop there is %+v", job)
	}
}

func TestAnImportTakesTheSameWayIn(t *testing.T) {
	s := sitetest.New(t)
	file := s.Encode(sitetest.Image{UID: "2.1"}.Radiograph())
	for _, want := range []catalogue.Effect{catalogue.Added, catalogue.Unchanged} {
		content, err := s.Ingest.ReadFile(t.Context(), file, intake.Unsaid)
		s.Must(err)
		imported, err := s.Ingest.ImportImage(t.Context(), content, "a.dcm", record.Filing{})
		if err != nil || imported.Effect != want || imported.Record.Source != "a.dcm" {
			t.Errorf("got %s, %v; want %s", imported.Effect, err, want)
		}
	}

	content, err := s.Ingest.ReadFile(t.Context(), []byte("no image"), intake.Unsaid)
	if !errors.Is(err, intake.ErrUnknownFormat) || content.Instance != (event.Instance{}) {
		t.Errorf("got %v", err)
	}
}

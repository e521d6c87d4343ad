package ingest_test

import (
	"bytes"
	"errors"
	"testing"

	"example.com/akin/sidecar/ingest/spool"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

// push leaves a radiograph in the spool, as a C-STORE does before it is acknowledged.
func push(s *sitetest.Site, image sitetest.Image) {
	s.Helper()
	file := bytes.NewReader(s.Encode(image.Radiograph()))
	_, err := s.Ingest.Push(s.Context(), spool.Push{Archive: sitetest.ArchiveName, File: file})
	s.Must(err)
}

// newEmptiedSite returns a site whose archive has lost both its images. A third image waits in the spool.
func newEmptiedSite(t *testing.T) *sitetest.Site {
	s := sitetest.New(t)
	archiveRadiographs(s, 2)
	s.Reconcile()
	pushed := sitetest.Image{UID: "2.3", Seed: 3}
	s.Add(pushed.Radiograph())
	push(s, pushed)
	s.Must(s.Spool.Record(t.Context()))
	for _, uid := range []string{"2.1", "2.2", "2.3"} {
		s.Archive.Delete(uid)
	}
	return s
}

func expectDoubt(s *sitetest.Site, err error) {
	s.Helper()
	if _, doubted := errors.AsType[record.Conflict](err); !doubted {
		s.Errorf("the empty archive is believed, with the error %v", err)
	}
	if s.Find("2.1") == nil || s.Find("2.2") == nil {
		s.Error("images are removed")
	}
}

func TestASpooledImageDoesNotVouchForAnEmptyArchive(t *testing.T) {
	t.Run("in a reconciliation", func(t *testing.T) {
		s := newEmptiedSite(t)
		_, err := s.Lane.Reconciler.Reconcile(t.Context(), false)
		expectDoubt(s, err)
		if result := s.Reconcile(); result.Removed != 2 || s.Find("2.3") == nil {
			t.Errorf("with trust, all but the spooled image should go: %+v", result)
		}
	})
	t.Run("in the watch for deletions", func(t *testing.T) {
		s := newEmptiedSite(t)
		round := s.Lane.DeletionRounds(&hints{deleted: true, missing: []string{"2.1", "2.2", "2.3"}})
		expectDoubt(s, round(t.Context()))
	})
}

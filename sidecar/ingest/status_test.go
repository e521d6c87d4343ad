package ingest_test

import (
	"testing"

	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/internal/sitetest"
)

func TestAPushIsCountedBeforeItIsRecordedOrAnnounced(t *testing.T) {
	s := sitetest.New(t)
	push(s, sitetest.Image{UID: "2.1"})
	s.Must(s.Spool.Record(t.Context()))
	push(s, sitetest.Image{UID: "2.2"})

	backlogs, err := s.Ingest.Backlogs(t.Context())
	s.Must(err)
	recorded, err := s.Store.Original(t.Context(), sitetest.ArchiveName, "2.1")
	s.Must(err)
	if got := backlogs[sitetest.ArchiveName]; got.Count != 2 || !got.Oldest.Equal(recorded.Received) {
		t.Errorf("the backlog is %+v", got)
	}
	expectCounts(s, ingest.Counts{Spooled: 2})
}

package ingest_test

import (
	"context"
	"testing"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/internal/sitetest"
)

// archiveWithoutFiles has its index, and has lost the files.
type archiveWithoutFiles struct{ *sitetest.Archive }

func (archiveWithoutFiles) Fetch(context.Context, event.Instance) ([]byte, error) {
	return nil, archive.ErrAbsent
}

func TestAnImageThatIsListedAndCannotBeFetchedIsAFailureUntilItIsDeleted(t *testing.T) {
	t.Parallel()
	s := sitetest.New(t)
	s.Lane.Link.Archive = archiveWithoutFiles{s.Archive}
	archiveRadiographs(s, 1)
	retry := func() {
		_, err := s.Lane.Retry(t.Context(), "")
		s.Must(err)
	}

	s.Reconcile()
	expectCounts(s, ingest.Counts{DeadLetters: 1})
	retry()
	expectCounts(s, ingest.Counts{DeadLetters: 1})

	s.Archive.Delete("2.1")
	retry()
	expectCounts(s, ingest.Counts{})
}

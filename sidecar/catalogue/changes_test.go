package catalogue_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

// expectChanges reads all the changes after a cursor, one on a page, and returns the last cursor.
// A removed image is written with a minus before its UID.
func expectChanges(s *sitetest.Site, filter record.Filter, cursor string, want ...string) string {
	s.Helper()
	var got []string
	for more := true; more; {
		page, err := s.Catalogue.Changes(s.Context(), filter, cursor, 1)
		s.Must(err)
		for _, image := range page.Images {
			if image.Removed {
				got = append(got, "-"+image.ImageUID)
			} else {
				got = append(got, image.Record.SOPInstanceUID)
			}
		}
		cursor = page.Cursor
		more = page.More
	}
	if !slices.Equal(got, want) {
		s.Errorf("the changes are %q, want %q", got, want)
	}
	return cursor
}

func expectCursorError(s *sitetest.Site, cursor string, want error) {
	s.Helper()
	if _, err := s.Catalogue.Changes(s.Context(), record.Filter{}, cursor, 1); !errors.Is(err, want) {
		s.Errorf("%q: got %v, want %v", cursor, err, want)
	}
}

func TestACursorLeadsToEveryLaterChange(t *testing.T) {
	s := sitetest.New(t)
	all := record.Filter{}
	first := s.Add(sitetest.Image{UID: "1.3", Seed: 3}.Radiograph())
	s.Add(sitetest.Image{UID: "1.4", Seed: 4}.Radiograph())
	s.Add(marked.Cervigram())
	cursor := expectChanges(s, all, catalogue.FromStart, "1.3", "1.4", "1.2")
	now := expectChanges(s, all, catalogue.FromNow)

	s.Remove("1.4")
	s.Remove(marked.UID)
	s.Changed(s.Radiographs.Correct(t.Context(), first, knee, ann))
	s.Add(sitetest.Image{UID: "1.4", Seed: 4}.Radiograph())
	expectChanges(s, record.Filter{Kinds: []record.Kind{record.Radiograph}}, now, "-1.4", "1.3", "1.4")
	expectChanges(s, record.Filter{Archives: []string{"other"}}, cursor)
	cursor = expectChanges(s, all, cursor, "-1.4", "-1.2", "1.3", "1.4")
	expectChanges(s, all, cursor)
}

func TestACursorThatWouldMissChangesIsRefused(t *testing.T) {
	s := sitetest.New(t)
	all := record.Filter{}
	for _, uid := range []string{"1.3", "1.4", "1.5"} {
		s.Add(sitetest.Image{UID: uid}.Radiograph())
	}
	old := expectChanges(s, all, catalogue.FromNow)
	s.Remove("1.5")
	s.Must(s.Catalogue.PruneRemovals(t.Context(), time.Now().AddDate(0, 0, 29)))
	fresh := expectChanges(s, all, old, "-1.5")

	s.Must(s.Catalogue.PruneRemovals(t.Context(), time.Now().AddDate(0, 0, 31)))
	expectCursorError(s, old, catalogue.ErrCursorExpired)
	expectChanges(s, all, fresh)
	expectChanges(s, all, catalogue.FromStart, "1.3", "1.4")

	expectCursorError(s, "0-99-0", catalogue.ErrCursorExpired)
	expectCursorError(s, "12", catalogue.ErrBadCursor)
	s.Must(s.Store.StartRevisionEpoch(t.Context()))
	expectCursorError(s, fresh, catalogue.ErrCursorExpired)
}

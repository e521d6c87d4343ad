package catalogue_test

import (
	"errors"
	"fmt"
	"testing"

	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

func expectCollected(s *sitetest.Site, when, want string) {
	s.Helper()
	images, err := s.Catalogue.List(s.Context(), record.Selection{Filter: record.Filter{Collection: "teaching"}}, 10)
	s.Must(err)
	var got string
	for _, i := range images {
		got += fmt.Sprintf("[%s %s]", i.SOPInstanceUID, i.Collections["teaching"].Note)
	}
	sizes, err := s.Catalogue.Collections(s.Context(), nil, nil)
	s.Must(err)
	var counted int
	for _, size := range sizes {
		counted += size.Images
	}
	if got != want || counted != len(images) {
		s.Errorf("%s: the collection has %s and counts %d; want %s", when, got, counted, want)
	}
}

func TestACollectedCaseBelongsToItsPicture(t *testing.T) {
	s := sitetest.New(t)
	image := sitetest.Image{UID: "1.1", Seed: 1}
	s.Changed(s.Catalogue.Collect(t.Context(), s.Add(image.Radiograph()), "teaching", new("typical"), record.Editor{}))
	expectCollected(s, "at first", "[1.1 typical]")

	s.Add(sitetest.Image{UID: "1.1", Seed: 2}.Radiograph())
	expectCollected(s, "while its UID has another picture", "")
	s.Add(image.Radiograph())
	expectCollected(s, "when the picture is back", "[1.1 typical]")
	s.Remove("1.1")
	expectCollected(s, "while it is deleted", "")
	image.UID = "1.2"
	returned := s.Add(image.Radiograph())
	expectCollected(s, "under a new UID", "[1.2 typical]")

	s.Changed(s.Catalogue.Uncollect(t.Context(), returned, "teaching", record.Editor{}))
	expectCollected(s, "once it is taken out", "")
}

func TestNobodyErasesANoteThatTheyHaveNotSeen(t *testing.T) {
	s := sitetest.New(t)
	ctx := t.Context()
	i := s.Add(sitetest.Image{UID: "1.1", Seed: 1}.Cervigram())
	ann := record.Editor{Name: "ann", Seen: i.Version()}
	bob := record.Editor{Name: "bob", Seen: i.Version()}
	s.Changed(s.Catalogue.Collect(ctx, i, "teaching", new("Ann's"), ann))

	_, saving := s.Catalogue.Collect(ctx, i, "teaching", new("Bob's"), bob)
	_, takingOut := s.Catalogue.Uncollect(ctx, i, "teaching", bob)
	for _, err := range []error{saving, takingOut} {
		if _, overtaken := errors.AsType[record.Overtaken](err); !overtaken {
			t.Errorf("a change that has not seen the note gives %v", err)
		}
	}
	s.Changed(s.Catalogue.Collect(ctx, i, "teaching", nil, record.Editor{Name: "bob"}))
	expectCollected(s, "after it is saved again without a note", "[1.1 Ann's]")

	changed := s.Changed(s.Catalogue.Collect(ctx, i, "another", nil, bob))
	if !changed.IsIn("teaching") || !changed.IsIn("another") {
		t.Errorf("two collections conflict: %v", changed.Collections)
	}
}

package erasure_test

import (
	"testing"

	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

func TestTheNotesOnAForgottenPatientLeaveAPictureThatAnotherPatientHas(t *testing.T) {
	s := sitetest.New(t)
	ctx := t.Context()
	forgotten := s.Add(sitetest.Image{UID: "1.2", Patient: "P", Seed: 1}.Radiograph())
	other := s.Add(sitetest.Image{UID: "2.2", Patient: "Q", Study: "2.1", Seed: 1}.Radiograph())
	s.Changed(s.Catalogue.Collect(ctx, forgotten, "teaching", new("Mrs P, 54"), record.Editor{}))
	s.Changed(s.Catalogue.Collect(ctx, forgotten, "audit", new("Mrs P again"), record.Editor{}))
	s.Changed(s.Catalogue.Collect(ctx, other, "audit", new("about Q"), record.Editor{}))

	forget(s, "P")

	other = s.Find("2.2")
	shown := other.Collections
	if !other.IsIn("teaching") || shown["teaching"].Note != "" || shown["audit"].Note != "about Q" {
		t.Errorf("the other patient's image is in the collections %+v", shown)
	}
	history, err := s.Catalogue.History(ctx, other)
	s.Must(err)
	for _, w := range history {
		if w.Note != "" && w.Note != "about Q" {
			t.Errorf("the history still has the note %q", w.Note)
		}
	}
}

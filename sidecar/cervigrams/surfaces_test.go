package cervigrams_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

func TestADrawnOutlineIsDescribedAndLaidOutAsASavedOne(t *testing.T) {
	s := sitetest.New(t)
	for seed := range uint64(2) {
		image := sitetest.Image{UID: fmt.Sprint("1.2.", seed+1), Study: "1.3", Patient: "P", Seed: seed}
		drawn := image.Marking()
		i := s.Changed(s.Cervigrams.Mark(t.Context(), s.Add(image.Cervigram()), drawn, record.Editor{Name: "ann"}))
		known, err := s.Cervigrams.Case(t.Context(), i)
		s.Must(err)
		saved := known.Markings[0]

		for _, attempt := range []string{"first", "cached"} {
			example, err := s.Cervigrams.StoredExample(t.Context(), i, cervigrams.MarkingChoice{Drawn: &drawn})
			s.Must(err)
			if diff := cmp.Diff(saved.Signature, example.Marking.Signature); diff != "" {
				t.Errorf("photograph %d, %s: %s", seed, attempt, diff)
			}
		}

		located, err := cervigram.Locate(saved.Marking, saved.Size)
		s.Must(err)
		fromSignature, err := cervigrams.Layout(saved)
		s.Must(err)
		if diff := cmp.Diff(located, fromSignature); diff != "" {
			t.Error(diff)
		}
	}
}

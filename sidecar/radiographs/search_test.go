package radiographs_test

import (
	"slices"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

func TestSearchFollowsEveryChangeOfTheCatalogue(t *testing.T) {
	s := sitetest.New(t)
	query := s.Add(sitetest.Image{UID: "1.1", Patient: "A", Seed: 1}.Radiograph())
	s.Add(sitetest.Image{UID: "1.2", Patient: "A", Seed: 2}.Radiograph())
	s.Add(sitetest.Image{UID: "1.3", Patient: "B", Seed: 3, Anatomy: 2}.Radiograph())
	expect := func(when string, filter record.Filter, want ...string) {
		t.Helper()
		matches, err := s.Radiographs.Similar(t.Context(), query, record.Query{K: 5, Filter: filter})
		s.Must(err)
		var got []string
		for _, m := range matches {
			got = append(got, m.Image.SOPInstanceUID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", when, got, want)
		}
	}

	expect("at first, without the query's patient", record.Filter{}, "1.3")
	added := s.Add(sitetest.Image{UID: "1.4", Patient: "C", Seed: 4}.Radiograph())
	expect("after a chest arrived", record.Filter{}, "1.4", "1.3")
	correct(s, added, hand)
	expect("after its correction", record.Filter{Code: irma.MustParseCode(hand)}, "1.4")
	s.Remove("1.4")
	expect("after its deletion", record.Filter{}, "1.3")

	s.Add(sitetest.Image{UID: "1.3", Patient: "B"}.Cervigram())
	expect("after a photograph took the hand's UID", record.Filter{})
	counts, err := s.Catalogue.CountByArchive(t.Context(), record.Filter{})
	if err != nil || counts[sitetest.ArchiveName] != 3 {
		t.Errorf("counted %v, %v", counts, err)
	}
}

package cervigrams_test

import (
	"reflect"
	"testing"

	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

func TestFindingsHoldForAllPhotographsOfAnExamination(t *testing.T) {
	s := sitetest.New(t)
	first := s.Add(sitetest.Image{UID: "1.2", Seed: 1}.Cervigram())
	second := s.Add(sitetest.Image{UID: "1.3", Seed: 2}.Cervigram())
	s.Changed(
		s.Cervigrams.SetFindings(t.Context(), first, record.Findings{Histology: "CIN2"}, record.Editor{Name: "ann"}),
	)
	late := s.Add(sitetest.Image{UID: "1.4", Seed: 3}.Cervigram())
	nextVisit := s.Add(sitetest.Image{UID: "1.5", Seed: 4, Study: "1.9"}.Cervigram())

	for i, want := range map[*record.Instance]string{first: "CIN2", second: "CIN2", late: "CIN2", nextVisit: ""} {
		if got := caseOf(s, i).Findings.Histology; got != want {
			t.Errorf("%s has %q, want %q", i.SOPInstanceUID, got, want)
		}
	}
}

func TestVisitsAreThePatientsOtherExaminationsNewestFirst(t *testing.T) {
	s := sitetest.New(t)
	for _, img := range []sitetest.Image{
		{UID: "2.1", Study: "1.1", Date: "20200101"},
		{UID: "2.2", Study: "1.2", Date: "20210101"},
		{UID: "2.3", Study: "1.2", Date: "20210101"},
		{UID: "2.4", Study: "1.3", Date: "20220101"},
		{UID: "2.5", Study: "1.4", Date: "20230101"},
		{UID: "2.6", Study: "1.5", Date: "20190101", Patient: "Q"},
	} {
		s.Add(img.Cervigram())
	}
	for withLater, want := range map[bool][][]string{
		false: {{"2.2", "2.3"}, {"2.1"}},
		true:  {{"2.5"}, {"2.2", "2.3"}, {"2.1"}},
	} {
		wanted := cervigrams.VisitChoice{Later: withLater}
		visits, err := s.Cervigrams.Visits(t.Context(), s.Find("2.4"), record.Filter{}, wanted)
		s.Must(err)
		got := make([][]string, len(visits))
		for n, visit := range visits {
			for _, known := range visit.Cases {
				got[n] = append(got[n], known.Image.SOPInstanceUID)
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

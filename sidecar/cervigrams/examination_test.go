package cervigrams_test

import (
	"reflect"
	"testing"

	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/cervigrams/findings"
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

func TestARowMustNameOneExamination(t *testing.T) {
	s := sitetest.New(t)
	add := func(img sitetest.Image, source string) *record.Instance {
		i, _ := s.AddFrom(img.Cervigram(), catalogue.Origin{Archive: sitetest.ArchiveName, Source: source})
		return i
	}
	january := add(sitetest.Image{UID: "1.2", Study: "1.7", Seed: 1}, `C:\January\A.jpg`)
	february := add(sitetest.Image{UID: "1.3", Study: "1.8", Seed: 2}, "february/a.jpg")

	for file, used := range map[string]bool{"a.jpg": false, "b.jpg": false, "january/a.JPG": true} {
		row := findings.Row{File: file, Findings: record.Findings{Note: file}}
		result, err := s.Cervigrams.ApplyRow(t.Context(), row, record.Filter{}, record.Editor{Name: "ann"})
		if err != nil || (result.Unused == "") != used {
			t.Errorf("%s: %q, %v", file, result.Unused, err)
		}
	}
	if a, b := caseOf(s, january).Findings.Note, caseOf(s, february).Findings.Note; a != "january/a.JPG" || b != "" {
		t.Errorf("the notes are %q and %q", a, b)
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
		visits, err := s.Cervigrams.Visits(t.Context(), s.Find("2.4"), record.Filter{}, withLater)
		s.Must(err)
		got := make([][]string, len(visits))
		for n, visit := range visits {
			for _, i := range visit {
				got[n] = append(got[n], i.SOPInstanceUID)
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

package catalogue_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

var (
	frontal = sitetest.Image{UID: "1.2", Seed: 1}
	lateral = sitetest.Image{UID: "1.3", Seed: 2}
)

func category(name, value string) record.NamedFindings {
	return record.NamedFindings{name: {Category: value}}
}

func onImage(name, value string) record.FindingsChange {
	return record.FindingsChange{Image: category(name, value)}
}

func onStudy(name, value string) record.FindingsChange {
	return record.FindingsChange{Study: category(name, value)}
}

func give(s *sitetest.Site, uid string, change record.FindingsChange) {
	s.Helper()
	s.Changed(s.Catalogue.ChangeFindings(s.Context(), s.Find(uid), change, ann))
}

// expectFindings takes the categories as "name=value name=value". It also checks that filters find the image by them.
func expectFindings(s *sitetest.Site, uid, want string) {
	s.Helper()
	findings := s.Find(uid).Findings
	var got []string
	selection := record.Selection{UID: uid}
	for _, name := range slices.Sorted(maps.Keys(findings)) {
		got = append(got, name+"="+findings[name].Category)
		term := record.FindingTerm{Name: name, Categories: []string{record.CategoryKey(findings[name].Category)}}
		selection.Findings = append(selection.Findings, term)
	}
	count, err := s.Catalogue.Count(s.Context(), selection)
	if strings.Join(got, " ") != want || count != 1 || err != nil {
		s.Errorf("%s has %q, want %q; a filter finds it %d times, %v", uid, got, want, count, err)
	}
}

// corrected returns an image as it is once the archive has given its study to the patient Q.
func corrected(img sitetest.Image, uid string) sitetest.Image {
	img.UID = uid
	img.Patient = "Q"
	img.Study = "1.9"
	return img
}

func TestAStudysFindingsHoldForItsImagesOfOneKindAndAnImagesOwnOutrankThem(t *testing.T) {
	s := sitetest.New(t)
	s.Add(frontal.Radiograph())
	s.Add(sitetest.Image{UID: "1.4", Seed: 4}.Cervigram())
	give(s, "1.4", onStudy("histology", "cin II"))
	give(s, frontal.UID, onImage("Side", "left"))
	give(s, frontal.UID, onStudy("side", "both"))
	s.Add(lateral.Radiograph())
	expectFindings(s, frontal.UID, "side=left")
	expectFindings(s, lateral.UID, "side=both")
	expectFindings(s, "1.4", "histology=CIN2")

	give(s, frontal.UID, onImage("side", ""))
	expectFindings(s, frontal.UID, "side=both")
	history, err := s.Catalogue.History(t.Context(), s.Find(frontal.UID))
	if len(history) != 3 || err != nil {
		t.Errorf("the history has %d entries for three changes, %v", len(history), err)
	}
}

func TestACervigramsOwnFindingsAndItsOthersLeaveEachOtherAlone(t *testing.T) {
	s := sitetest.New(t)
	i := s.Add(frontal.Cervigram())
	give(s, frontal.UID, onStudy("cytology", "HSIL"))
	s.Changed(s.Cervigrams.SetFindings(t.Context(), i, record.Findings{Histology: "CIN3"}, ann))
	give(s, frontal.UID, onStudy("hpv", "HPV 16"))
	expectFindings(s, frontal.UID, "cytology=HSIL histology=CIN3 hpv=positive 16")
	expectWork(s, frontal.UID, 0, "CIN3")

	for _, change := range []record.FindingsChange{onImage("hpv", "16"), onStudy("hpv", "maybe"), onStudy("note", "a")} {
		_, err := s.Catalogue.ChangeFindings(t.Context(), i, change, ann)
		if _, invalid := errors.AsType[record.InvalidFinding](err); !invalid {
			t.Errorf("%+v: %v", change, err)
		}
	}
}

func TestFindingsAreHiddenWhileTheirPictureIsAbsent(t *testing.T) {
	s := sitetest.New(t)
	s.Add(frontal.Radiograph())
	give(s, frontal.UID, record.FindingsChange{Image: category("a", "1"), Study: category("b", "2")})
	s.Add(sitetest.Image{UID: frontal.UID, Seed: 9}.Radiograph())
	expectFindings(s, frontal.UID, "")
	if uses, err := s.Catalogue.FindingUses(t.Context(), record.Filter{}); len(uses) != 0 || err != nil {
		t.Errorf("%d names are in use, %v", len(uses), err)
	}
	s.Remove(frontal.UID)

	// Findings of another image, given meanwhile, take nothing away from the study.
	s.Add(lateral.Radiograph())
	give(s, lateral.UID, onImage("c", "3"))
	s.Add(frontal.Radiograph())
	expectFindings(s, frontal.UID, "a=1 b=2")
	expectFindings(s, lateral.UID, "b=2 c=3")

	s.Remove(frontal.UID)
	s.Must(s.Catalogue.DeleteAbsentWork(t.Context(), time.Now().AddDate(1, 0, 0)))
	s.Add(frontal.Radiograph())
	expectFindings(s, frontal.UID, "b=2")
}

func TestAnImagesFindingsReachAnotherPatientOnlyWithTheWholeExamination(t *testing.T) {
	graded := func(t *testing.T) *sitetest.Site {
		s := sitetest.New(t)
		first := frontal.Radiograph()
		first.Set(tag.AccessionNumber, "A1")
		s.Add(first)
		give(s, frontal.UID, onImage("grade", "high"))
		s.Add(lateral.Radiograph())
		return s
	}
	t.Run("the patient is corrected, and the copies come first", func(t *testing.T) {
		s := graded(t)
		s.Add(corrected(frontal, "2.2").Radiograph())
		expectFindings(s, "2.2", "")
		s.Add(corrected(lateral, "2.3").Radiograph())
		expectFindings(s, "2.2", "grade=high")
		expectFindings(s, "2.3", "")
	})
	t.Run("the patient is corrected, and the originals go first", func(t *testing.T) {
		s := graded(t)
		s.Remove(frontal.UID)
		s.Remove(lateral.UID)
		s.Add(corrected(lateral, "2.3").Radiograph())
		s.Add(corrected(frontal, "2.2").Radiograph())
		expectFindings(s, "2.2", "grade=high")
	})
	t.Run("the image joins another patient's study", func(t *testing.T) {
		s := graded(t)
		s.Add(corrected(sitetest.Image{Seed: 7}, "2.7").Radiograph())
		s.Remove(frontal.UID)
		s.Remove(lateral.UID)
		s.Add(corrected(frontal, "2.2").Radiograph())
		expectFindings(s, "2.2", "")
		give(s, "2.7", onImage("grade", "low"))
		s.Add(corrected(lateral, "2.3").Radiograph())
		expectFindings(s, "2.2", "")
	})
	t.Run("the image is filed anew under its UID", func(t *testing.T) {
		s := graded(t)
		s.Remove(lateral.UID)
		s.Add(corrected(frontal, frontal.UID).Radiograph())
		expectFindings(s, frontal.UID, "")
	})
	t.Run("the image gets a new UID and another accession number", func(t *testing.T) {
		s := graded(t)
		s.Remove(frontal.UID)
		s.Remove(lateral.UID)
		moved := corrected(frontal, "2.2").Radiograph()
		moved.Set(tag.AccessionNumber, "B2")
		s.Add(moved)
		expectFindings(s, "2.2", "")
	})
	t.Run("the image moves to another study of its patient", func(t *testing.T) {
		s := graded(t)
		s.Add(sitetest.Image{UID: frontal.UID, Seed: frontal.Seed, Study: "1.9"}.Radiograph())
		expectFindings(s, frontal.UID, "grade=high")
	})
}

func TestAChangeOfFindingsIsRefusedIfSomeoneCameFirst(t *testing.T) {
	s := sitetest.New(t)
	seen := s.Add(frontal.Radiograph())
	looking := record.Editor{Name: "beth", Seen: seen.Version()}
	give(s, frontal.UID, onImage("grade", "high"))

	_, err := s.Catalogue.ChangeFindings(t.Context(), seen, onImage("grade", "low"), looking)
	if _, overtaken := errors.AsType[record.Overtaken](err); !overtaken {
		t.Errorf("got %v", err)
	}
	// The study's findings are another thing than the image's.
	s.Changed(s.Catalogue.ChangeFindings(t.Context(), seen, onStudy("side", "left"), looking))
	expectFindings(s, frontal.UID, "grade=high side=left")
}

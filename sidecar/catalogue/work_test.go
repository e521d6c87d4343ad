package catalogue_test

import (
	"errors"
	"image"
	"testing"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/irma"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

var (
	ann, beth  = record.Editor{Name: "ann"}, record.Editor{Name: "beth"}
	hand, knee = irma.MustParseCode("1111-110-414-700"), irma.MustParseCode("1111-120-942-700")
	marked     = sitetest.Image{UID: "1.2", Seed: 1}
)

// markWithFindings adds a photograph, marks it, and gives its examination findings.
func markWithFindings(s *sitetest.Site, img sitetest.Image) {
	i := s.Add(img.Cervigram())
	s.Changed(s.Cervigrams.Mark(s.Context(), i, img.Marking(), ann))
	s.Changed(s.Cervigrams.SetFindings(s.Context(), i, record.Findings{Histology: "CIN3"}, ann))
}

func expectWork(s *sitetest.Site, uid string, markings int, histology string) {
	s.Helper()
	known, err := s.Cervigrams.Case(s.Context(), s.Find(uid))
	s.Must(err)
	if len(known.Markings) != markings || known.Findings.Histology != histology {
		s.Errorf("%s has %d markings and %q, want %d and %q",
			uid, len(known.Markings), known.Findings.Histology, markings, histology)
	}
}

func TestWorkWaitsForItsPictureForAStatedTime(t *testing.T) {
	for days, want := range map[int]struct {
		markings  int
		histology string
	}{89: {1, "CIN3"}, 91: {0, ""}} {
		s := sitetest.New(t)
		markWithFindings(s, marked)
		s.Must(s.Catalogue.DeleteAbsentWork(t.Context(), time.Now().AddDate(10, 0, 0)))
		s.Remove(marked.UID)
		s.Must(s.Catalogue.DeleteAbsentWork(t.Context(), time.Now().AddDate(0, 0, days)))
		s.Add(marked.Cervigram())
		expectWork(s, marked.UID, want.markings, want.histology)
	}
}

func TestAnotherPictureUnderTheUIDGetsNoneOfTheWork(t *testing.T) {
	others := []sitetest.Image{
		{UID: marked.UID, Seed: 2},
		{UID: marked.UID, Seed: 2, Patient: "Q", Study: "1.9"},
	}
	for _, other := range others {
		s := sitetest.New(t)
		markWithFindings(s, marked)
		s.Add(other.Cervigram())
		expectWork(s, marked.UID, 0, "")
		s.Add(marked.Cervigram())
		expectWork(s, marked.UID, 1, "CIN3")
	}
}

// recompressed returns a photograph whose pixels differ by as little as after lossy compression.
func recompressed(img sitetest.Image) dicomio.Dataset {
	object := img.Cervigram()
	pixels := append([]byte{}, object.Bytes(tag.PixelData)...)
	for n := range pixels {
		pixels[n] = pixels[n]&^3 | 2
	}
	object.Set(tag.PixelData, pixels)
	return object
}

func TestWorkSurvivesLossyCompression(t *testing.T) {
	s := sitetest.New(t)
	markWithFindings(s, marked)
	before := s.Find(marked.UID).Pixels
	if s.Add(recompressed(marked)).Pixels == before {
		t.Fatal("the pixels are the same")
	}
	expectWork(s, marked.UID, 1, "CIN3")

	if record.SamePicture(image.NewGray(image.Rect(0, 0, 9, 9)), image.NewGray(image.Rect(0, 0, 9, 8))) {
		t.Error("pictures of two sizes are taken for the same")
	}
}

func TestFindingsFollowOnlyAWholeExamination(t *testing.T) {
	second := sitetest.Image{UID: "1.3", Seed: 2}
	moved := func(img sitetest.Image, uid string) sitetest.Image {
		img.UID, img.Patient, img.Study = uid, "Q", "1.9"
		return img
	}

	t.Run("the patient is corrected, with new UIDs", func(t *testing.T) {
		s := sitetest.New(t)
		s.Add(second.Cervigram())
		markWithFindings(s, marked)
		s.Add(moved(marked, "2.2").Cervigram())
		expectWork(s, "2.2", 1, "")
		s.Add(moved(second, "2.3").Cervigram())
		expectWork(s, "2.2", 1, "CIN3")
		expectWork(s, "2.3", 0, "CIN3")
		if history, err := s.Catalogue.History(t.Context(), s.Find("2.3")); len(history) != 1 || err != nil {
			t.Errorf("findings that followed are %d times in the history, %v", len(history), err)
		}
	})
	t.Run("a photograph joins another woman's study", func(t *testing.T) {
		s := sitetest.New(t)
		markWithFindings(s, marked)
		s.Add(moved(second, "2.3").Cervigram())
		s.Remove(marked.UID)
		s.Add(moved(marked, "2.2").Cervigram())
		expectWork(s, "2.2", 1, "")
		expectWork(s, "2.3", 0, "")
	})
	for _, attribute := range []tag.Tag{tag.StudyDate, tag.StudyTime, tag.AccessionNumber, tag.PatientBirthDate} {
		t.Run("a lone photograph gets a new UID, and another "+attribute.String(), func(t *testing.T) {
			s := sitetest.New(t)
			first, hers := marked.Cervigram(), moved(marked, "2.2").Cervigram()
			first.Set(attribute, "19700101")
			hers.Set(attribute, "19800101")
			s.Changed(s.Cervigrams.SetFindings(t.Context(), s.Add(first), record.Findings{Histology: "CIN3"}, ann))
			s.Remove(marked.UID)
			s.Add(hers)
			expectWork(s, "2.2", 0, "")

			history, err := s.Catalogue.History(t.Context(), s.Find("2.2"))
			if err != nil || len(history) != 1 || history[0].HoldsFor(s.Find("2.2")) {
				t.Errorf("the history should have only the findings that stayed behind: %v, %v", history, err)
			}
		})
	}
	t.Run("a photograph is filed anew under its UID", func(t *testing.T) {
		s := sitetest.New(t)
		markWithFindings(s, marked)
		s.Add(moved(marked, marked.UID).Cervigram())
		expectWork(s, marked.UID, 1, "")

		// Nor do they catch up with it when it gets a new UID there.
		s.Remove(marked.UID)
		s.Add(moved(marked, "2.2").Cervigram())
		expectWork(s, "2.2", 1, "")
	})
}

func TestACorrectionShowsOnEveryImageWithThePicture(t *testing.T) {
	s := sitetest.New(t)
	first := s.Add(sitetest.Image{UID: "1.2"}.Radiograph())
	s.Add(sitetest.Image{UID: "1.3", Patient: "Q", Study: "1.9"}.Radiograph())
	s.Changed(s.Radiographs.Correct(t.Context(), first, hand, ann))
	if code, _ := s.Find("1.3").Tag(); code != hand {
		t.Errorf("the copy is %s", code)
	}
	s.Changed(s.Radiographs.WithdrawCorrection(t.Context(), s.Find("1.3"), beth))
	history, err := s.Catalogue.History(t.Context(), first)
	if s.Find("1.2").Tagged() || len(history) != 2 || err != nil {
		t.Errorf("after a withdrawal the history has %d entries, %v", len(history), err)
	}
}

func TestWorkThatACrashLeftUnshownIsShownAtTheNextStart(t *testing.T) {
	s := sitetest.New(t)
	i := s.Add(sitetest.Image{UID: "1.2"}.Radiograph())
	s.Must(s.Store.Update(t.Context(), func(tx *store.Tx) error {
		_, err := tx.SaveWork(t.Context(), record.NewWork(i, record.TagTopic, record.Act{By: "ann", Code: &hand}))
		return err
	}))
	_, err := s.Catalogue.RefreshOutdated(t.Context())
	if code, _ := s.Find("1.2").Tag(); code != hand || len(s.DueReports()) != 1 || err != nil {
		t.Errorf("got %s, %v", code, err)
	}
}

func TestAChangeOnAnOldVersionIsRefusedOnlyIfItWouldEraseSomething(t *testing.T) {
	s := sitetest.New(t)
	expectOvertaken := func(what string, err error) {
		t.Helper()
		if _, overtaken := errors.AsType[record.Overtaken](err); !overtaken {
			t.Errorf("%s: got %v", what, err)
		}
	}
	looking := func(by record.Editor, i *record.Instance) record.Editor {
		by.Seen = i.Version()
		return by
	}

	opened := s.Add(sitetest.Image{UID: "1.5"}.Radiograph())
	corrected := s.Changed(s.Radiographs.Correct(t.Context(), opened, hand, looking(ann, opened)))
	_, err := s.Radiographs.Correct(t.Context(), corrected, knee, looking(beth, opened))
	expectOvertaken("a second correction", err)
	s.Changed(s.Radiographs.Correct(t.Context(), corrected, knee, looking(beth, corrected)))

	photograph := s.Add(marked.Cervigram())
	s.Changed(s.Cervigrams.Mark(t.Context(), photograph, marked.Marking(), looking(ann, photograph)))
	s.Changed(s.Cervigrams.Mark(t.Context(), photograph, marked.Marking(), looking(beth, photograph)))

	// Findings are shared, so a change on another photograph of the examination counts too.
	sibling := s.Add(sitetest.Image{UID: "1.3", Seed: 2}.Cervigram())
	s.Changed(s.Cervigrams.SetFindings(t.Context(), sibling, record.Findings{Note: "a"}, ann))
	_, err = s.Cervigrams.SetFindings(t.Context(), photograph, record.Findings{Note: "b"}, looking(beth, photograph))
	expectOvertaken("findings", err)

	replaced := s.Add(sitetest.Image{UID: marked.UID, Seed: 3}.Cervigram())
	_, err = s.Cervigrams.Mark(t.Context(), replaced, marked.Marking(), looking(ann, photograph))
	expectOvertaken("a marking of the earlier picture", err)
}

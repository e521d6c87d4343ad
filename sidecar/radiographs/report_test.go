package radiographs_test

import (
	"slices"
	"testing"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

const (
	hand         = "1111-110-414-700"
	chest        = "1113-110-500-000"
	chestFromAP  = "1113-120-500-000"
	theOnlyImage = "1.2.3"
)

// correct gives an image a person's code, and returns the latest report of its tag.
func correct(s *sitetest.Site, i *record.Instance, code string) *record.Report {
	_, err := s.Radiographs.Correct(s.Context(), i, irma.MustParseCode(code), record.Editor{Name: "QA"})
	s.Must(err)
	last, err := s.Outbox.LatestReport(s.Context(), i, record.TagTopic)
	s.Must(err)
	return last
}

func TestReportSupersedesTheOneInTheArchiveWhenALaterOneNeverArrived(t *testing.T) {
	s := sitetest.New(t)
	i := s.Add(sitetest.Image{UID: theOnlyImage}.Radiograph())
	sent := correct(s, i, hand)
	s.SendReports()
	refused := correct(s, i, chest)
	s.Must(s.Store.MarkRefused(t.Context(), refused.ID, record.Failed, "refused", time.Now()))

	last := correct(s, i, chestFromAP)
	if !slices.Equal(last.Predecessors, []string{sent.SOPInstanceUID}) {
		t.Errorf("the predecessor is %q, want %s", last.Predecessors, sent.SOPInstanceUID)
	}
	if failed, err := s.Outbox.Failed(t.Context(), nil, 9); len(failed) != 0 || err != nil {
		t.Errorf("%d reports may be retried after their successor, %v", len(failed), err)
	}
}

func TestNoReportIsSentIntoAStudyThatItsImageHasLeft(t *testing.T) {
	s := sitetest.New(t)
	correct(s, s.Add(sitetest.Image{UID: theOnlyImage, Study: "1.1"}.Radiograph()), chest)
	s.Add(sitetest.Image{UID: theOnlyImage, Study: "1.2"}.Radiograph())
	if due := s.DueReports(); len(due) != 1 || due[0].StudyInstanceUID != "1.2" {
		t.Errorf("%d reports are due, want the one in the new study", len(due))
	}
}

func TestLatestCorrectionComesBackWithItsPixels(t *testing.T) {
	s := sitetest.New(t)
	first := sitetest.Image{UID: theOnlyImage, Seed: 1}.Radiograph()
	correct(s, s.Add(first), hand)
	s.Remove(theOnlyImage)
	correct(s, s.Add(first), chest)

	if other := s.Add(sitetest.Image{UID: theOnlyImage, Seed: 2}.Radiograph()); other.Correction != nil {
		t.Error("other pixels have the correction")
	}
	if code, _ := s.Add(first).Tag(); code.String() != chest {
		t.Errorf("got %s", code)
	}
}

func TestACorrectionMustBeMadeOfKnownTerms(t *testing.T) {
	s := sitetest.New(t)
	for code, valid := range map[string]bool{
		hand:               true,
		"1111-110-4**-***": true,
		"1111-110-z14-700": false,
		"hand":             true,
		"hnad":             false,
	} {
		if _, err := s.Radiographs.ParseCorrection(code); (err == nil) != valid {
			t.Errorf("%s: %v", code, err)
		}
	}
}

func TestACorrectionMayBeAWordAsLongAsACode(t *testing.T) {
	code, err := sitetest.New(t).Radiographs.ParseCorrection("Unterschenkel")
	if err != nil || code.String() != "****-***-93*-***" {
		t.Errorf("got %s, %v", code, err)
	}
}

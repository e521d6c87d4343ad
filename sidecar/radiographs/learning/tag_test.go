package learning_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

// These are places in phantom.Kinds.
const (
	aChest = 0
	aHand  = 2
	aSkull = 3
)

// addUnder adds a phantom whose header has nothing but a body part and a description.
func addUnder(s *sitetest.Site, n, kind int, bodyPart, description string) *record.Instance {
	img := sitetest.Image{UID: fmt.Sprint("4.", n+1), Patient: fmt.Sprint("p", n), Seed: uint64(n), Anatomy: kind}
	object := img.Radiograph()
	object.Delete(tag.ViewPosition, tag.AnatomicRegionSequence, tag.Laterality, tag.ImageLaterality)
	object.Set(tag.BodyPartExamined, bodyPart)
	object.Set(tag.SeriesDescription, description)
	return s.Add(object)
}

func trainAndApprove(s *sitetest.Site) {
	model := trainAndRefresh(s)
	if !model.Active {
		s.Fatalf("the model was %s", model.Check.Verdict)
	}
	_, err := s.Learner.Approve(s.Context(), model.Version)
	s.Must(err)
}

func TestAWrongHeaderIsOverruledInTheReportAndAnUnstatedViewStaysOpen(t *testing.T) {
	s := sitetest.New(t)
	for n := range 30 {
		addUnder(s, n, aChest, "CHEST", "Chest PA")
		addUnder(s, 100+n, aHand, "HAND", "")
	}
	trainAndApprove(s)

	i := addUnder(s, 200, aHand, "CHEST", "Hand")
	due := s.DueReports()
	if len(due) != 1 || !i.Disputed() {
		t.Fatalf("%d reports of %+v", len(due), i.Tagging)
	}
	if code, _ := s.Radiographs.SureTag(i); code.String() != "111*-***-410-700" {
		t.Errorf("the report says %s", code)
	}
	object, err := s.Store.ReportObject(t.Context(), due[0].ID)
	s.Must(err)
	if !bytes.Contains(object, []byte("The anatomy in the header differs")) {
		t.Error("the report does not say that the header differs")
	}
	inReview, err := s.Catalogue.Count(t.Context(), s.Radiographs.InReview(record.Selection{}, "unsure"))
	if inReview != 0 || err != nil {
		t.Errorf("%d images wait for review, %v", inReview, err)
	}
}

func TestHandsThatAllSayChestAreNotReportedOnceAWitnessObjects(t *testing.T) {
	s := sitetest.New(t)
	var hand *record.Instance
	for n := range 20 {
		addUnder(s, n, aChest, "CHEST", "")
		addUnder(s, 50+n, aChest, "CHEST", "")
		addUnder(s, 100+n, aSkull, "SKULL", "")
		hand = addUnder(s, 150+n, aHand, "CHEST", "")
	}
	trainAndApprove(s)
	if described := addUnder(s, 200, aHand, "CHEST", "Hand PA"); s.Radiographs.Hold(described) == "" {
		t.Errorf("against its description, a hand is reported as %s", described.Tagging.Code)
	}

	_, err := s.Radiographs.Correct(t.Context(), hand, irma.MustParseCode("****-***-41*-***"), record.Editor{Name: "QA"})
	s.Must(err)
	trainAndApprove(s)
	for n := range 5 {
		if i := addUnder(s, 300+n, aHand, "CHEST", ""); s.Radiographs.Hold(i) == "" {
			t.Errorf("after a correction, a hand is reported as %s", i.Tagging.Code)
		}
		if i := addUnder(s, 400+n, aChest, "CHEST", ""); s.Radiographs.Hold(i) != "" {
			t.Errorf("a true chest is held back at %v, on the evidence %v", i.PartConfidence(), i.Tagging.Judgement.Evidence)
		}
	}
}

func TestAWithdrawnCorrectionDoesNotComeBackAsTheModelsAnswer(t *testing.T) {
	s := sitetest.New(t)
	qa := record.Editor{Name: "QA"}
	for n := range 20 {
		addUnder(s, n, aChest, "CHEST", "")
		addUnder(s, 100+n, aHand, "HAND", "")
	}
	skull := addUnder(s, 200, aSkull, "", "")
	s.Changed(s.Radiographs.Correct(t.Context(), skull, irma.MustParseCode("****-***-41*-***"), qa))
	trainAndApprove(s)

	skull = s.Changed(s.Radiographs.WithdrawCorrection(t.Context(), s.Find(skull.SOPInstanceUID), qa))
	if s.Radiographs.Hold(skull) == "" {
		t.Errorf("the skull is reported as %s, at %v", skull.Tagging.Code, skull.PartConfidence())
	}
}

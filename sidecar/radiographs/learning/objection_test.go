package learning_test

import (
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

// siteThatFilesHandsAsChests returns a site whose approved model takes hands for chests, and two of its hands.
func siteThatFilesHandsAsChests(t *testing.T) (s *sitetest.Site, hand, otherHand *record.Instance) {
	s = sitetest.New(t)
	for n := range 20 {
		addUnder(s, n, aChest, "CHEST", "")
		addUnder(s, 50+n, aChest, "CHEST", "")
		addUnder(s, 100+n, aSkull, "SKULL", "")
		otherHand = hand
		hand = addUnder(s, 150+n, aHand, "CHEST", "")
	}
	trainAndApprove(s)
	return s, hand, otherHand
}

func correctToHand(s *sitetest.Site, i *record.Instance) *record.Instance {
	hand := irma.MustParseCode("****-***-41*-***")
	return s.Changed(s.Radiographs.Correct(s.Context(), i, hand, record.Editor{Name: "QA"}))
}

func hasPendingObjection(s *sitetest.Site) bool {
	last, err := s.Radiographs.LastObjection(s.Context())
	s.Must(err)
	return !last.IsZero()
}

func TestOneCorrectionGuardsLikeImagesBeforeTheNextTraining(t *testing.T) {
	s, hand, storedHand := siteThatFilesHandsAsChests(t)
	correctToHand(s, hand)

	if i := addUnder(s, 300, aHand, "CHEST", ""); s.Radiographs.Hold(i) == "" {
		t.Errorf("a new hand is reported as %s", i.Tagging.Code)
	}
	if i := addUnder(s, 400, aChest, "CHEST", ""); s.Radiographs.Hold(i) != "" {
		t.Errorf("a true chest is held back at %v", i.PartConfidence())
	}
	_, err := s.Radiographs.WriteReports(t.Context(), record.Filter{}, false)
	s.Must(err)
	if i := s.Find(storedHand.SOPInstanceUID); s.Radiographs.Hold(i) == "" {
		t.Errorf("a stored hand is reported as %s", i.Tagging.Code)
	}

	trainAndApprove(s)
	if hasPendingObjection(s) {
		t.Error("the objection is still pending after a model has learnt from it")
	}

	_, err = s.Learner.Use(t.Context(), 1)
	s.Must(err)
	if i := addUnder(s, 301, aHand, "CHEST", ""); s.Radiographs.Hold(i) == "" {
		t.Errorf("after a rollback, a new hand is reported as %s", i.Tagging.Code)
	}
}

func TestAWithdrawnCorrectionGuardsNoImage(t *testing.T) {
	s, hand, _ := siteThatFilesHandsAsChests(t)
	hand = correctToHand(s, hand)
	s.Changed(s.Radiographs.WithdrawCorrection(t.Context(), hand, record.Editor{Name: "QA"}))
	if i := addUnder(s, 300, aHand, "CHEST", ""); hasPendingObjection(s) || s.Radiographs.Hold(i) != "" {
		t.Errorf("a like image is held back at %v", i.PartConfidence())
	}
}

func TestACorrectionOfAHeaderThatThePixelsDoNotShareIsNoObjection(t *testing.T) {
	s, _, _ := siteThatFilesHandsAsChests(t)
	correctToHand(s, addUnder(s, 300, aSkull, "CHEST", ""))
	if hasPendingObjection(s) {
		t.Error("it objects, though the model did not take the image for a chest")
	}
}

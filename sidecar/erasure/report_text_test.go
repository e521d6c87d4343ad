package erasure_test

import (
	"errors"
	"testing"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// addReported adds a radiograph that has the accession number of [messageText].
func addReported(s *sitetest.Site, uid, patientID string, seed uint64) {
	s.Helper()
	object := sitetest.Image{UID: uid, Patient: patientID, Seed: seed}.Radiograph()
	object.Set(tag.AccessionNumber, "A1")
	s.Add(object)
}

// messageText returns the text of a message about a patient's examination A1.
func messageText(patientID string) *record.ReportText {
	key := record.Patient{Issuer: sitetest.ArchiveName, ID: patientID}.Key("")
	return &record.ReportText{Patient: key, PatientAlias: key, Accession: "A1", Text: "Effusion."}
}

// findText returns the stored text of [messageText], or nil.
func findText(s *sitetest.Site, patientID string) *record.ReportText {
	s.Helper()
	text, err := s.Store.MessageText(s.Context(), messageText(patientID))
	if !errors.Is(err, record.ErrNotFound) {
		s.Must(err)
	}
	return text
}

// receiveText stores a [messageText], in place of any earlier one.
func receiveText(s *sitetest.Site, patientID string) {
	s.Helper()
	earlier := findText(s, patientID)
	s.Must(s.Store.Update(s.Context(), func(tx *store.Tx) error {
		_, err := tx.SaveReportText(s.Context(), messageText(patientID), earlier)
		return err
	}))
}

func TestTheTextOfAMessageExpiresOnceItsLastImageHasLeft(t *testing.T) {
	s := sitetest.New(t)
	outlasts := func(before time.Time) bool {
		s.Must(s.Store.DeleteUnmatchedMessages(t.Context(), before))
		return findText(s, "OLD") != nil
	}
	tomorrow := time.Now().AddDate(0, 0, 1)
	receiveText(s, "OLD")
	addReported(s, "1.2", "OLD", 1)
	addReported(s, "1.3", "OLD", 2)

	s.Remove("1.2")
	if !outlasts(tomorrow) {
		t.Fatal("the text has expired while it has an image")
	}
	beforeLeaving := time.Now()
	s.Remove("1.3")
	if !outlasts(beforeLeaving) {
		t.Fatal("the text's time is not counted from when its last image left")
	}
	addReported(s, "1.3", "OLD", 2)
	if !outlasts(tomorrow) {
		t.Fatal("the text has expired though its image is back")
	}
	addReported(s, "1.3", "NEW", 2)
	if outlasts(tomorrow) {
		t.Error("the text is kept for ever")
	}
}

func TestForgettingTheNewIDOfAMergeErasesTheTextUnderTheOld(t *testing.T) {
	merges := map[string]func(*sitetest.Site){
		"the image keeps its UID": func(s *sitetest.Site) { addReported(s, "1.2", "NEW", 1) },
		"the new UID comes first": func(s *sitetest.Site) {
			addReported(s, "1.3", "NEW", 1)
			s.Remove("1.2")
		},
		"the deletion comes first, and an addendum follows": func(s *sitetest.Site) {
			s.Remove("1.2")
			addReported(s, "1.3", "NEW", 1)
			receiveText(s, "OLD")
		},
		"the image is deleted afterwards": func(s *sitetest.Site) {
			addReported(s, "1.2", "NEW", 1)
			s.Remove("1.2")
		},
	}
	for name, merge := range merges {
		t.Run(name, func(t *testing.T) {
			s := sitetest.New(t)
			addReported(s, "1.2", "OLD", 1)
			receiveText(s, "OLD")
			receiveText(s, "OTHER")
			merge(s)
			forget(s, "NEW")
			if findText(s, "OLD") != nil {
				t.Error("the text under the old ID is left")
			}
			if findText(s, "OTHER") == nil {
				t.Error("another patient's text with the same accession number is erased")
			}
		})
	}
}

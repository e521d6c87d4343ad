package ingest_test

import (
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig/pacstest"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/sitetest"
)

func TestTheLatestNoteOfThePatientCountsInWhateverOrderTheyAreFound(t *testing.T) {
	image := chest.Radiograph()
	rejectedAt9 := pacstest.RejectionNote(image, "09")
	revokedAt10 := pacstest.RevocationNote(image, "100000.5")
	rejectedAt11 := pacstest.RejectionNote(image, "1100")
	strangers := pacstest.RevocationNote(image, "10")
	strangers.Set(tag.PatientID, "stranger")
	for name, c := range map[string]struct {
		notes   []dicomio.Dataset
		indexed bool
	}{
		"revoked":                     {notes: []dicomio.Dataset{rejectedAt9, revokedAt10}, indexed: true},
		"revoked, and found first":    {notes: []dicomio.Dataset{revokedAt10, rejectedAt9}, indexed: true},
		"rejected again":              {notes: []dicomio.Dataset{rejectedAt9, revokedAt10, rejectedAt11}},
		"revoked before the last":     {notes: []dicomio.Dataset{rejectedAt11, rejectedAt9, revokedAt10}},
		"revoked for another patient": {notes: []dicomio.Dataset{rejectedAt9, strangers}},
	} {
		s := sitetest.New(t)
		s.Archived(image)
		s.Reconcile()
		for _, note := range c.notes {
			s.Archived(note)
			s.Reconcile()
			s.Reconcile()
		}
		if indexed := s.Find(chest.UID) != nil; indexed != c.indexed {
			t.Errorf("%s: indexed is %t", name, indexed)
		}
	}
}

func TestAnImageThatComesAfterItsRejectionIsNotTakenForRestored(t *testing.T) {
	s := sitetest.New(t)
	s.Lane.Link.Config.Kind = config.DICOMweb
	image := chest.Radiograph()
	s.Archived(pacstest.RejectionNote(image, "09"))
	s.Reconcile()
	s.Archived(image)
	s.Reconcile()
	if s.Find(chest.UID) != nil {
		t.Error("the image is indexed")
	}
}

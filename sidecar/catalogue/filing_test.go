package catalogue_test

import (
	"errors"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

// importAnonymised imports an object without its patient ID.
func importAnonymised(s *sitetest.Site, object dicomio.Dataset, filing record.Filing) (*record.Instance, error) {
	object.Delete(tag.PatientID)
	content, err := s.Ingest.ReadFile(s.Context(), s.Encode(object), intake.Unsaid)
	s.Must(err)
	imported, err := s.Ingest.ImportImage(s.Context(), content, "1.dcm", filing)
	return imported.Record, err
}

func TestAnImportKeepsItsFilingButGetsNoneFromAnotherObjectUnderItsUID(t *testing.T) {
	s := sitetest.New(t)
	first := sitetest.Image{UID: "1.2", Study: "1.1", Seed: 1}
	s.Changed(importAnonymised(s, first.Radiograph(), record.Filing{PatientID: "Ann"}))

	again := s.Changed(importAnonymised(s, first.Radiograph(), record.Filing{}))
	if again.Patient.ID != "Ann" {
		t.Errorf("the same file has the patient %q", again.Patient.ID)
	}
	other := sitetest.Image{UID: "1.2", Study: "2.1", Seed: 2}
	replacement := s.Changed(importAnonymised(s, other.Radiograph(), record.Filing{}))
	if replacement.Patient.ID != "" {
		t.Errorf("another study's picture has the patient %q", replacement.Patient.ID)
	}
}

func TestAnImportOfAnotherKindDoesNotReplaceACervigramThatPeopleHaveWorkedOn(t *testing.T) {
	s := sitetest.New(t)
	image := sitetest.Image{UID: "1.2", Seed: 1}
	s.Changed(importAnonymised(s, image.Cervigram(), record.Filing{}))
	s.Changed(importAnonymised(s, image.Radiograph(), record.Filing{}))

	photograph := s.Changed(importAnonymised(s, image.Cervigram(), record.Filing{}))
	s.Changed(s.Cervigrams.SetFindings(t.Context(), photograph, record.Findings{Histology: "CIN2"}, record.Editor{}))
	_, err := importAnonymised(s, image.Radiograph(), record.Filing{})
	if _, isConflict := errors.AsType[record.Conflict](err); !isConflict {
		t.Errorf("the import ends with %v", err)
	}
}

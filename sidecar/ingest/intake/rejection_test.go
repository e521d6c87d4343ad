package intake_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/ingest/intake"
)

// keyObjects returns a list of key objects with the given title, which names the instance 1.2.3.
func keyObjects(title string) dicomio.Dataset {
	var concept, instance, series, study, note dicomio.Dataset
	concept.Set(tag.CodeValue, title)
	concept.Set(tag.CodingSchemeDesignator, "DCM")
	instance.Set(tag.ReferencedSOPInstanceUID, "1.2.3")
	series.Set(tag.ReferencedSOPSequence, instance)
	study.Set(tag.ReferencedSeriesSequence, series)
	note.Set(tag.SOPClassUID, intake.KeyObjectSelection)
	note.Set(tag.ConceptNameCodeSequence, concept)
	note.Set(tag.CurrentRequestedProcedureEvidenceSequence, study)
	return note
}

func TestTheTitleOfANoteSaysWhetherItRejects(t *testing.T) {
	const ofInterest, quality, retention = "113000", "113001", "113039"
	for title, want := range map[string]intake.Rejection{
		ofInterest: {},
		quality:    {UIDs: []string{"1.2.3"}},
		retention:  {UIDs: []string{"1.2.3"}, Expired: true},
	} {
		if diff := cmp.Diff(want, intake.ReadRejection(keyObjects(title))); diff != "" {
			t.Errorf("%s: %s", title, diff)
		}
	}
}

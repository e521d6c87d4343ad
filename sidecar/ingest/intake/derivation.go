package intake

import (
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/record"
)

// maxSources limits what is kept of a Source Image Sequence, so that one object cannot swell the catalogue.
const maxSources = 8

// derivationOf reads how an image was made from other images.
func derivationOf(ds dicomio.Dataset) record.Derivation {
	var derivation record.Derivation
	for _, source := range ds.Items(tag.SourceImageSequence) {
		uid := source.Text(tag.ReferencedSOPInstanceUID)
		if dicomio.SafeUID(uid) && len(derivation.Sources) < maxSources {
			derivation.Sources = append(derivation.Sources, uid)
		}
	}

	typeSays := func(term string) bool {
		isTerm := func(value string) bool { return strings.EqualFold(value, term) }
		return slices.ContainsFunc(ds.Texts(tag.ImageType), isTerm)
	}
	captured := slices.Contains(captureClasses, ds.Text(tag.SOPClassUID))
	deidentified := strings.EqualFold(ds.Text(tag.PatientIdentityRemoved), "YES")
	switch {
	case typeSays("SECONDARY") || captured || deidentified:
		derivation.Level = record.Secondary
	case typeSays("DERIVED"):
		derivation.Level = record.Derived
	}
	return derivation
}

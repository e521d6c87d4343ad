package intake

import (
	"slices"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

// KeyObjectSelection is the SOP class of rejection notes, among other lists of images.
const KeyObjectSelection = storageRoot + "88.59"

// These are the titles with which IHE's Imaging Object Change Management withdraws images (PS3.16 CID 7010).
const (
	rejectedForQuality       = "113001"
	rejectedForPatientSafety = "113037"
	incorrectWorklistEntry   = "113038"
	retentionExpired         = "113039"
)

var rejectionTitles = []string{rejectedForQuality, rejectedForPatientSafety, incorrectWorklistEntry, retentionExpired}

// Rejection is what a rejection note withdraws.
type Rejection struct {
	// UIDs are those of the withdrawn instances.
	UIDs []string
	// Expired tells that their retention period has run out. This is the one kind of note that an archive may take
	// to be no longer in force, once it is given the instance again (IHE RAD TF 4.66.4.4.3).
	Expired bool
}

// ReadRejection reads a rejection note. It returns the zero value for any other object.
func ReadRejection(ds dicomio.Dataset) Rejection {
	if ds.Text(tag.SOPClassUID) != KeyObjectSelection {
		return Rejection{}
	}
	concept := ds.Item(tag.ConceptNameCodeSequence)
	title := concept.Text(tag.CodeValue)
	if concept.Text(tag.CodingSchemeDesignator) != "DCM" || !slices.Contains(rejectionTitles, title) {
		return Rejection{}
	}

	rejection := Rejection{Expired: title == retentionExpired}
	for _, study := range ds.Items(tag.CurrentRequestedProcedureEvidenceSequence) {
		for _, series := range study.Items(tag.ReferencedSeriesSequence) {
			for _, instance := range series.Items(tag.ReferencedSOPSequence) {
				uid := instance.Text(tag.ReferencedSOPInstanceUID)
				if dicomio.SafeUID(uid) {
					rejection.UIDs = append(rejection.UIDs, uid)
				}
			}
		}
	}
	return rejection
}

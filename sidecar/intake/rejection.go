package intake

import (
	"slices"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

// KeyObjectSelection is the SOP class of rejection notes, among other lists of images.
const KeyObjectSelection = storage + "88.59"

// The titles with which IHE's Imaging Object Change Management withdraws images (PS3.16 CID 7010): rejected for
// quality, rejected for patient safety, incorrect worklist entry, and data retention policy expired.
var rejectionTitles = []string{"113001", "113037", "113038", "113039"}

// Rejected returns the UIDs of the instances that a rejection note withdraws, and none for any other object.
func Rejected(ds dicomio.Dataset) (uids []string) {
	title := ds.Item(tag.ConceptNameCodeSequence)
	if ds.Text(tag.SOPClassUID) != KeyObjectSelection || title.Text(tag.CodingSchemeDesignator) != "DCM" ||
		!slices.Contains(rejectionTitles, title.Text(tag.CodeValue)) {
		return nil
	}
	for _, study := range ds.Items(tag.CurrentRequestedProcedureEvidenceSequence) {
		for _, series := range study.Items(tag.ReferencedSeriesSequence) {
			for _, instance := range series.Items(tag.ReferencedSOPSequence) {
				if uid := instance.Text(tag.ReferencedSOPInstanceUID); dicomio.ValidUID(uid) {
					uids = append(uids, uid)
				}
			}
		}
	}
	return uids
}

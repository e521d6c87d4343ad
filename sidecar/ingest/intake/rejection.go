package intake

import (
	"slices"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/plugin/event"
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

// The standard has no way to revoke a rejection. This is the title with which dcm4chee does.
const (
	revokeRejection = "REVOKE_REJECTION"
	dcm4cheeScheme  = "99DCM4CHEE"
)

// Rejection is what a rejection note withdraws, or restores.
type Rejection struct {
	// UIDs are those of the instances that it names.
	UIDs []string
	// Expired tells that their retention period has run out. This is the one kind of note that an archive may take
	// to be no longer in force, once it is given the instance again (IHE RAD TF 4.66.4.4.3).
	Expired bool
	// Revoked tells that the note takes an earlier rejection back.
	Revoked bool
	// Written is when the note was made, by the clock of its author, or the zero time if it does not say.
	Written time.Time
}

// ReadRejection reads a rejection note. It returns the zero value for any other object.
func ReadRejection(ds dicomio.Dataset) Rejection {
	if ds.Text(tag.SOPClassUID) != KeyObjectSelection {
		return Rejection{}
	}
	concept := ds.Item(tag.ConceptNameCodeSequence)
	title := concept.Text(tag.CodeValue)
	scheme := concept.Text(tag.CodingSchemeDesignator)
	rejects := scheme == "DCM" && slices.Contains(rejectionTitles, title)
	revokes := scheme == dcm4cheeScheme && title == revokeRejection
	if !rejects && !revokes {
		return Rejection{}
	}

	rejection := Rejection{Expired: title == retentionExpired, Revoked: revokes, Written: writtenAt(ds)}
	for _, instance := range Evidence(ds) {
		rejection.UIDs = append(rejection.UIDs, instance.SOPInstanceUID)
	}
	return rejection
}

// writtenAt returns the Content Date and Time of a document, to the second.
func writtenAt(ds dicomio.Dataset) time.Time {
	day := contentTime(ds)
	if day.IsZero() {
		return day
	}
	const layout = "20060102150405"
	// A time may lack its minutes and seconds, and may have a fraction (PS3.5 table 6.2-1).
	padded := day.Format("20060102") + ds.Text(tag.ContentTime) + "000000"
	written, err := time.Parse(layout, padded[:len(layout)])
	if err != nil {
		return day
	}
	return written
}

// Evidence returns the instances that a document is about, as far as they have a valid SOP Instance UID.
func Evidence(ds dicomio.Dataset) []event.Instance {
	var instances []event.Instance
	for _, study := range ds.Items(tag.CurrentRequestedProcedureEvidenceSequence) {
		for _, series := range study.Items(tag.ReferencedSeriesSequence) {
			for _, item := range series.Items(tag.ReferencedSOPSequence) {
				instance := event.Instance{
					StudyInstanceUID:  study.Text(tag.StudyInstanceUID),
					SeriesInstanceUID: series.Text(tag.SeriesInstanceUID),
					SOPInstanceUID:    item.Text(tag.ReferencedSOPInstanceUID),
				}
				if dicomio.SafeUID(instance.SOPInstanceUID) {
					instances = append(instances, instance)
				}
			}
		}
	}
	return instances
}

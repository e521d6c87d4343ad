package api

import (
	"context"
	"strings"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/record"
)

// FailedObject has what helps to find the object of a failure in its archive, as far as Akin knows it.
type FailedObject struct {
	Patient           Patient `json:"patient,omitzero"`
	StudyDate         string  `json:"study_date,omitempty" doc:"YYYY-MM-DD"`
	Accession         string  `json:"accession,omitempty"`
	Modality          string  `json:"modality,omitempty"`
	Station           string  `json:"station,omitempty"`
	SeriesDescription string  `json:"series_description,omitempty"`
	StudyInstanceUID  string  `json:"study_instance_uid,omitempty"`
	SeriesInstanceUID string  `json:"series_instance_uid,omitempty"`
}

// isFile tells whether the subject of a failure is a file in a folder archive.
func isFile(subject string) bool { return strings.HasPrefix(subject, ingest.FilePrefix) }

// isHiddenFile tells whether a subject is a file that the caller may not name. Its name often has the patient's in it.
func (c *call) isHiddenFile(subject string) bool { return isFile(subject) && !c.Has(access.Names) }

// imageOfRefusal returns the UID of the image whose record describes a refusal's object, or "". An object with details
// of its own may have replaced another patient's image under its UID.
func imageOfRefusal(refusal *record.Refusal) string {
	if refusal.Details != nil {
		return ""
	}
	return refusal.Subject
}

// detailsOfRefusal returns what a refusal tells of its object, or nil.
func detailsOfRefusal(refusal *record.Refusal) *record.ObjectDetails {
	switch {
	case refusal.Details != nil:
		return refusal.Details
	case refusal.Task == nil || refusal.Cause == record.ErrForgotten.Error():
		return nil
	}
	return &record.ObjectDetails{Instance: refusal.Task.Instance}
}

// completeFailure gives a failure as much of its object as the caller may see, and tells the audit log of that.
func (c *call) completeFailure(ctx context.Context, failure *Failure) error {
	if c.isHiddenFile(failure.Subject) {
		failure.Subject = "file"
		failure.Cause = "its name and the cause need the grant names"
		failure.CanRetry = false
		failure.CanDismiss = false
		return nil
	}
	if isFile(failure.Subject) {
		return nil
	}

	details, kind, err := c.findDetails(ctx, failure)
	if err != nil {
		return err
	}
	audited := record.AuditImage{Archive: failure.Archive, Kind: kind, SOPInstanceUID: failure.Subject}
	if details != nil {
		failure.Object = &FailedObject{
			Patient:           c.presentPatient(details.Patient),
			StudyDate:         isoDate(details.StudyDate),
			Accession:         details.Accession,
			Modality:          details.Modality,
			Station:           details.Station,
			SeriesDescription: details.SeriesDescription,
			StudyInstanceUID:  details.StudyInstanceUID,
			SeriesInstanceUID: details.SeriesInstanceUID,
		}
		audited.Issuer = details.Patient.Issuer
		audited.PatientID = details.Patient.ID
		audited.StudyInstanceUID = details.StudyInstanceUID
	}
	c.auditImage(audited)
	return nil
}

// findDetails returns what the caller may know of a failure's object, which may be nil, and its kind if that is known.
// The details come from the image's record, or else from the failure, or else from another image of the study.
func (c *call) findDetails(ctx context.Context, failure *Failure) (*record.ObjectDetails, record.Kind, error) {
	within := c.visibleIn(failure.Archive)
	if failure.imageUID != "" {
		images, err := c.listVisible(ctx, record.Selection{Filter: within, UID: failure.imageUID}, 1)
		if err != nil {
			return nil, "", err
		}
		if len(images) > 0 {
			return images[0].Details(), images[0].Kind, nil
		}
	}

	details := failure.details
	if details == nil {
		return nil, failure.kind, nil
	}
	if mayConcernCervigram(details.SOPClassUID) && !c.SeesKind(record.Cervigram) {
		return nil, failure.kind, nil
	}
	if details.Patient.ID != "" || details.StudyInstanceUID == "" {
		return details, failure.kind, nil
	}

	images, err := c.listVisible(ctx, record.Selection{Filter: within, Study: details.StudyInstanceUID}, 1)
	if len(images) > 0 {
		ofStudy := images[0].Details()
		details.Patient = ofStudy.Patient
		details.StudyDate = ofStudy.StudyDate
		details.Accession = ofStudy.Accession
	}
	return details, failure.kind, err
}

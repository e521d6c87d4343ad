package sr

import (
	"cmp"
	"errors"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

// The SOP classes that a [Document] can have.
const (
	Comprehensive   = "1.2.840.10008.5.1.4.1.1.88.33"
	Comprehensive3D = "1.2.840.10008.5.1.4.1.1.88.34"
)

// Reference names an instance and its place in a study.
type Reference struct {
	Study, Series, Class, Instance string
}

// ReferenceTo returns the reference to an object.
func ReferenceTo(ds dicomio.Dataset) Reference {
	return Reference{
		Study:    ds.Text(tag.StudyInstanceUID),
		Series:   ds.Text(tag.SeriesInstanceUID),
		Class:    ds.Text(tag.SOPClassUID),
		Instance: ds.Text(tag.SOPInstanceUID),
	}
}

// instance is the SOP Instance Reference macro (PS3.3 table 10-11).
func (r Reference) instance() dicomio.Dataset {
	var ds dicomio.Dataset
	ds.Set(tag.ReferencedSOPClassUID, r.Class)
	ds.Set(tag.ReferencedSOPInstanceUID, r.Instance)
	return ds
}

// hierarchical is the Hierarchical SOP Instance Reference macro (PS3.3 table C.17-3).
func (r Reference) hierarchical() dicomio.Dataset {
	var study, series dicomio.Dataset
	series.Set(tag.SeriesInstanceUID, r.Series)
	series.Set(tag.ReferencedSOPSequence, r.instance())
	study.Set(tag.StudyInstanceUID, r.Study)
	study.Set(tag.ReferencedSeriesSequence, series)
	return study
}

// The patient and study attributes that a document takes over from its image.
// An archive may compare them, and file a report that differs under a new study.
var (
	required = []tag.Tag{
		tag.PatientName, tag.PatientID, tag.PatientBirthDate, tag.PatientSex,
		tag.StudyInstanceUID, tag.StudyDate, tag.StudyTime, tag.StudyID, tag.AccessionNumber, tag.ReferringPhysicianName,
	}
	optional = []tag.Tag{
		tag.IssuerOfPatientID, tag.IssuerOfPatientIDQualifiersSequence, tag.OtherPatientIDsSequence,
		tag.IssuerOfAccessionNumberSequence, tag.StudyDescription, tag.PatientAge, tag.TimezoneOffsetFromUTC,
		tag.PatientIdentityRemoved, tag.DeidentificationMethod, tag.DeidentificationMethodCodeSequence,
	}
)

// Subject returns the few attributes of an image that a [Document] about it needs, to keep for later.
func Subject(image dicomio.Dataset) dicomio.Dataset {
	var ds dicomio.Dataset
	ds.Copy(image, required...)
	ds.Copy(image, optional...)
	ds.Copy(image, tag.SeriesInstanceUID, tag.SOPClassUID, tag.SOPInstanceUID)
	return ds
}

// SubjectOfDocument returns the [Subject] of the image that a [Document] is about, from the document alone.
func SubjectOfDocument(document dicomio.Dataset) dicomio.Dataset {
	series := document.Item(tag.CurrentRequestedProcedureEvidenceSequence).Item(tag.ReferencedSeriesSequence)
	image := series.Item(tag.ReferencedSOPSequence)
	subject := Subject(document)
	subject.Set(tag.SeriesInstanceUID, series.Text(tag.SeriesInstanceUID))
	subject.Set(tag.SOPClassUID, image.Text(tag.ReferencedSOPClassUID))
	subject.Set(tag.SOPInstanceUID, image.Text(tag.ReferencedSOPInstanceUID))
	return subject
}

// PredecessorsOf returns the UIDs of the documents that a document replaces.
func PredecessorsOf(document dicomio.Dataset) []string {
	var uids []string
	for _, study := range document.Items(tag.PredecessorDocumentsSequence) {
		for _, series := range study.Items(tag.ReferencedSeriesSequence) {
			for _, instance := range series.Items(tag.ReferencedSOPSequence) {
				uids = append(uids, instance.Text(tag.ReferencedSOPInstanceUID))
			}
		}
	}
	return uids
}

// Scheme declares a private coding scheme.
type Scheme struct{ Designator, Name string }

// Equipment is the program that writes a document.
type Equipment struct{ Manufacturer, Model, Version string }

// Document is a complete, unverified report about one image, in that image's study.
type Document struct {
	// Image is the image's data set, or its [Subject].
	Image dicomio.Dataset

	Class                        string
	SeriesUID, InstanceUID       string
	SeriesNumber, InstanceNumber int
	SeriesDescription            string
	Created                      time.Time
	Equipment                    Equipment
	Schemes                      []Scheme
	// SeriesCode is the coded description of the series (PS3.3 table C.17-1). It is optional.
	SeriesCode Concept
	// Predecessors are the documents that this one replaces.
	Predecessors []Reference
	// Private has attributes of the writer's own, which are added as they are.
	Private dicomio.Dataset
	Content Content
}

// Encode returns the document as a Part 10 file.
func (d Document) Encode() ([]byte, error) {
	image := ReferenceTo(d.Image)
	for _, uid := range []string{image.Study, image.Series, image.Class, image.Instance} {
		if !dicomio.ValidUID(uid) {
			return nil, errors.New(
				"a report needs the image's study, series, SOP class and instance UIDs, and one is missing or malformed")
		}
	}
	var ds dicomio.Dataset
	// A required attribute is present even if the image lacks it, and is then empty.
	for _, t := range required {
		ds.Set(t)
	}
	ds.Copy(d.Image, required...)
	ds.Copy(d.Image, optional...)

	ds.Set(tag.SOPClassUID, cmp.Or(d.Class, Comprehensive))
	ds.Set(tag.SOPInstanceUID, d.InstanceUID)
	ds.Set(tag.Modality, "SR")
	ds.Set(tag.SeriesInstanceUID, d.SeriesUID)
	ds.Set(tag.SeriesNumber, d.SeriesNumber)
	ds.Set(tag.SeriesDescription, d.SeriesDescription)
	if d.SeriesCode != (Concept{}) {
		ds.Set(tag.SeriesDescriptionCodeSequence, d.SeriesCode.dataset())
	}
	ds.Set(tag.ReferencedPerformedProcedureStepSequence)
	ds.Set(tag.Manufacturer, d.Equipment.Manufacturer)
	ds.Set(tag.ManufacturerModelName, d.Equipment.Model)
	ds.Set(tag.SoftwareVersions, d.Equipment.Version)

	// The image's offset, if it has one, governs every date and time of the document (§C.12.1.1.8).
	created := d.Created
	zone, err := time.Parse("-0700", ds.Text(tag.TimezoneOffsetFromUTC))
	if err == nil {
		_, offset := zone.Zone()
		created = created.In(time.FixedZone("", offset))
	}
	ds.Set(tag.InstanceNumber, d.InstanceNumber)
	ds.Set(tag.ContentDate, created.Format("20060102"))
	ds.Set(tag.ContentTime, created.Format("150405"))
	// The series is taken to begin with this document. Viewers sort reports by the time of their series.
	ds.Set(tag.SeriesDate, ds.Text(tag.ContentDate))
	ds.Set(tag.SeriesTime, ds.Text(tag.ContentTime))
	ds.Set(tag.CompletionFlag, "COMPLETE")
	ds.Set(tag.VerificationFlag, "UNVERIFIED")
	ds.Set(tag.PerformedProcedureCodeSequence)
	ds.Set(tag.CurrentRequestedProcedureEvidenceSequence, image.hierarchical())
	var predecessors []dicomio.Dataset
	for _, predecessor := range d.Predecessors {
		predecessors = append(predecessors, predecessor.hierarchical())
	}
	if predecessors != nil {
		ds.Set(tag.PredecessorDocumentsSequence, predecessors)
	}
	ds.Copy(d.Private, d.Private.Tags()...)
	var schemes []any
	for _, scheme := range d.Schemes {
		var item dicomio.Dataset
		item.Set(tag.CodingSchemeDesignator, scheme.Designator)
		item.Set(tag.CodingSchemeName, scheme.Name)
		schemes = append(schemes, item)
	}
	if schemes != nil {
		ds.Set(tag.CodingSchemeIdentificationSequence, schemes...)
	}
	d.Content.root(image).write(&ds)
	return dicomio.Encode(ds)
}

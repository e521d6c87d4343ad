package intake

import (
	"fmt"
	"strings"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/record"
)

const (
	// storageRoot starts the UID of every storage SOP class that Akin reads (PS3.4 table B.5-1).
	storageRoot = "1.2.840.10008.5.1.4.1.1."

	// Secondary Capture can hold any kind of image.
	secondaryCapture           = storageRoot + "7"
	secondaryCaptureByte       = secondaryCapture + ".2"
	secondaryCaptureWord       = secondaryCapture + ".3"
	secondaryCaptureTrueColour = secondaryCapture + ".4"
)

// Name returns the UIDs of an object.
func Name(ds dicomio.Dataset) event.Instance {
	reference := sr.ReferenceTo(ds)
	return event.Instance{
		StudyInstanceUID:  reference.Study,
		SeriesInstanceUID: reference.Series,
		SOPInstanceUID:    reference.Instance,
		SOPClassUID:       reference.Class,
	}
}

// SafeName is [Name], with a derived UID in place of each that is not safe in a path or a URL, and of a missing study
// or series UID. Only an archive that Akin need not ask by UID, such as a folder, can find an object by that name.
func SafeName(ds dicomio.Dataset) event.Instance {
	stated := Name(ds)
	if stated.SOPInstanceUID == "" {
		return stated
	}
	safe := func(uid string, derivedFrom ...string) string {
		switch {
		case dicomio.SafeUID(uid):
			return uid
		case uid == "":
			derivedFrom = append(derivedFrom, stated.SOPInstanceUID)
		}
		return dicomio.DerivedUID(append(derivedFrom, uid)...)
	}
	// Devices also write the same text in place of every UID, so the patient is part of what a UID is derived from.
	name := stated
	name.StudyInstanceUID = safe(stated.StudyInstanceUID, "study", ds.Text(tag.PatientID))
	name.SeriesInstanceUID = safe(stated.SeriesInstanceUID, "series", name.StudyInstanceUID)
	name.SOPInstanceUID = safe(stated.SOPInstanceUID, "instance", name.SeriesInstanceUID)
	return name
}

// NameInArchive is [Name] for an object that an archive has given for some UIDs. Those stand in for any of its own
// that are not safe, since the archive will be asked by them again.
func NameInArchive(ds dicomio.Dataset, askedFor event.Instance) event.Instance {
	name := Name(ds)
	// A folder knows an object by its safe name, and archives that are built on DCMTK drop the spaces in a UID.
	withoutSpaces := strings.ReplaceAll(name.SOPInstanceUID, " ", "")
	if askedFor.SOPInstanceUID != SafeName(ds).SOPInstanceUID && askedFor.SOPInstanceUID != withoutSpaces {
		return name
	}
	name.SOPInstanceUID = askedFor.SOPInstanceUID
	if !dicomio.SafeUID(name.StudyInstanceUID) {
		name.StudyInstanceUID = askedFor.StudyInstanceUID
	}
	if !dicomio.SafeUID(name.SeriesInstanceUID) {
		name.SeriesInstanceUID = askedFor.SeriesInstanceUID
	}
	return name
}

// Patient returns the patient as an object states it. The issuer is often empty.
func Patient(ds dicomio.Dataset) record.Patient {
	return record.Patient{
		Issuer:    ds.Text(tag.IssuerOfPatientID),
		ID:        ds.Text(tag.PatientID),
		Name:      ds.Text(tag.PatientName),
		BirthDate: date(ds.Text(tag.PatientBirthDate)),
	}
}

// maxAttributeLength is that of a long string (PS3.5 table 6.2-1). The database cannot index a value of any length.
const maxAttributeLength = 64

// Attributes returns the value of each of the [record.KeptAttributes], by name. An absent one is "".
func Attributes(ds dicomio.Dataset) map[string]string {
	values := map[string]string{}
	for _, attribute := range record.KeptAttributes {
		value := attribute.Normalise(ds.Text(attribute.Tag))
		values[attribute.Name] = fmt.Sprintf("%.*s", maxAttributeLength, value)
	}
	return values
}

// Details returns what helps to find an object in its archive, apart from its UIDs and its patient.
func Details(ds dicomio.Dataset) *record.ObjectDetails {
	text := func(t tag.Tag) string { return fmt.Sprintf("%.*s", maxAttributeLength, ds.Text(t)) }
	return &record.ObjectDetails{
		StudyDate:         date(ds.Text(tag.StudyDate)),
		Accession:         text(tag.AccessionNumber),
		Modality:          text(tag.Modality),
		Station:           text(tag.StationName),
		SeriesDescription: text(tag.SeriesDescription),
	}
}

// AttributesInSubject is [Attributes] for a record's Subject, which may be nil.
// It leaves out the attributes that a subject does not keep, since nothing is known of them.
func AttributesInSubject(subject []byte) map[string]string {
	object, err := dicomio.Parse(subject)
	if err != nil {
		return map[string]string{}
	}
	values := Attributes(object.Dataset)
	for _, attribute := range record.KeptAttributes {
		if !subjectKeeps(attribute.Tag) {
			delete(values, attribute.Name)
		}
	}
	return values
}

func subjectKeeps(t tag.Tag) bool {
	var image dicomio.Dataset
	image.Set(t)
	return sr.Subject(image).Has(t)
}

// date returns a DA value as YYYYMMDD, or "" if it is no date. It accepts dashes, and the dots that ACR-NEMA wrote.
func date(value string) string {
	value = strings.NewReplacer(".", "", "-", "").Replace(value)
	if _, err := time.Parse("20060102", value); err != nil {
		return ""
	}
	return value
}

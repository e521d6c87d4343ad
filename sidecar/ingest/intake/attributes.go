package intake

import (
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

// Patient returns the patient as an object states it. The issuer is often empty.
func Patient(ds dicomio.Dataset) record.Patient {
	return record.Patient{
		Issuer:    ds.Text(tag.IssuerOfPatientID),
		ID:        ds.Text(tag.PatientID),
		Name:      ds.Text(tag.PatientName),
		BirthDate: date(ds.Text(tag.PatientBirthDate)),
	}
}

// date returns a DA value as YYYYMMDD, or "" if it is no date. It accepts dashes, and the dots that ACR-NEMA wrote.
func date(value string) string {
	value = strings.NewReplacer(".", "", "-", "").Replace(value)
	if _, err := time.Parse("20060102", value); err != nil {
		return ""
	}
	return value
}

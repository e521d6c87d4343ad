package pacstest

import (
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/ingest/intake"
)

// RejectionNote returns a note that rejects an image for the patient's safety, at a time of day such as "093000".
func RejectionNote(image dicomio.Dataset, timeOfDay string) dicomio.Dataset {
	return keyObjects(image, "113037", "DCM", timeOfDay)
}

// RevocationNote returns the note with which dcm4chee revokes the rejection of an image.
func RevocationNote(image dicomio.Dataset, timeOfDay string) dicomio.Dataset {
	return keyObjects(image, "REVOKE_REJECTION", "99DCM4CHEE", timeOfDay)
}

func keyObjects(image dicomio.Dataset, titleCode, titleScheme, timeOfDay string) dicomio.Dataset {
	var title dicomio.Dataset
	title.Set(tag.CodeValue, titleCode)
	title.Set(tag.CodingSchemeDesignator, titleScheme)

	var study, series, instance dicomio.Dataset
	instance.Set(tag.ReferencedSOPInstanceUID, image.Text(tag.SOPInstanceUID))
	series.Copy(image, tag.SeriesInstanceUID)
	series.Set(tag.ReferencedSOPSequence, instance)
	study.Copy(image, tag.StudyInstanceUID)
	study.Set(tag.ReferencedSeriesSequence, series)

	var note dicomio.Dataset
	note.Copy(image, tag.PatientID, tag.PatientName, tag.StudyInstanceUID, tag.StudyDate)
	note.Set(tag.SOPClassUID, intake.KeyObjectSelection)
	note.Set(tag.SOPInstanceUID, dicomio.NewUID())
	note.Set(tag.SeriesInstanceUID, dicomio.NewUID())
	note.Set(tag.Modality, "KO")
	note.Set(tag.ContentDate, "20240201")
	note.Set(tag.ContentTime, timeOfDay)
	note.Set(tag.ConceptNameCodeSequence, title)
	note.Set(tag.CurrentRequestedProcedureEvidenceSequence, study)
	return note
}

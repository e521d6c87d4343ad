package catalogue

import (
	"cmp"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store"
)

// Issuer returns the issuer of a patient ID in an archive: the one that the object states, or else the archive's.
func Issuer(cfg *config.Config, archive, stated string) string {
	if known := cfg.Archives[archive]; known != nil {
		return cmp.Or(stated, known.Issuer)
	}
	return cmp.Or(stated, archive)
}

// PatientOf returns the [store.Patient.Key] of any object in an archive.
func PatientOf(cfg *config.Config, archive string, ds dicomio.Dataset) string {
	patient := store.Patient{Issuer: Issuer(cfg, archive, ds.Text(tag.IssuerOfPatientID)), ID: ds.Text(tag.PatientID)}
	return patient.Key(ds.Text(tag.StudyInstanceUID))
}

package catalogue

import (
	"context"

	"example.com/akin/sidecar/record"
)

// MaxCopies bounds how many archives' records of one UID are looked at.
const MaxCopies = 100

// PatientsOf returns the patient key of an image in each archive that holds it.
func (c *Catalogue) PatientsOf(ctx context.Context, uid string) ([]string, error) {
	copies, err := c.List(ctx, record.Selection{UID: uid}, MaxCopies)
	var patients []string
	for _, i := range copies {
		patients = append(patients, i.PatientKey())
	}
	return patients, err
}

// PatientsOfFile returns the keys of the patients whom an uploaded file may show.
// Akin cannot tell which archive the file is from, so its patient ID counts in all of them.
func (c *Catalogue) PatientsOfFile(img *record.Image) []string {
	if img.Patient.ID == "" {
		hasRealStudy := img.Subject != nil
		if hasRealStudy {
			return []string{img.Patient.Key(img.StudyInstanceUID)}
		}
		return nil
	}
	var patients []string
	for _, archive := range c.cfg.ArchiveNames() {
		patients = append(patients, c.cfg.PatientIn(archive, img.Patient).Key(img.StudyInstanceUID))
	}
	return patients
}

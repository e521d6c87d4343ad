package archive

import (
	"context"
	"strings"
	"unicode"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dimse"
)

// Register is an archive that can correct or merge patients without storing their images again.
type Register interface {
	// Patients returns whose study it is now. An archive may file one study under several.
	Patients(ctx context.Context, study string) ([]Patient, error)
}

// Patient is a patient as a query tells of them.
type Patient struct{ ID, Name string }

// Is tells whether this may be the patient of an object. Queries spell names
// in their own way, so only plain letters and digits are compared, and a name that is not given matches.
func (p Patient) Is(id, name string) bool {
	plain := func(name string) string {
		alphabetic, _, _ := strings.Cut(name, "=")
		return strings.Map(func(r rune) rune {
			if r > unicode.MaxASCII || (!unicode.IsLetter(r) && !unicode.IsDigit(r)) {
				return -1
			}
			return unicode.ToUpper(r)
		}, alphabetic)
	}
	return strings.TrimSpace(p.ID) == id && (p.Name == "" || plain(p.Name) == plain(name))
}

// Patients implements [Register].
func (c *census) Patients(ctx context.Context, study string) (patients []Patient, err error) {
	found, _, err := c.find(ctx, dimse.Study, match{tag.StudyInstanceUID: study, tag.PatientID: "", tag.PatientName: ""})
	for _, m := range found {
		if m[tag.StudyInstanceUID] == study {
			patients = append(patients, Patient{m[tag.PatientID], m[tag.PatientName]})
		}
	}
	return patients, err
}

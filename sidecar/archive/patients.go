package archive

import (
	"context"
	"strings"
	"unicode"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dimse"
)

// PatientLookup is an archive that can correct or merge patients without storing their images again.
type PatientLookup interface {
	// Patients returns the patients to whom a study belongs at present. An archive may file one study under several.
	Patients(ctx context.Context, study string) ([]Patient, error)
}

// Patient is a patient as a query returns them.
type Patient struct{ ID, Name string }

// Is reports whether this may be the patient with the ID and name in an object's header. Archives spell names in
// their own way in query results, so only ASCII letters and digits are compared. A result without a name matches.
func (p Patient) Is(id, name string) bool {
	if strings.TrimSpace(p.ID) != id {
		return false
	}
	return p.Name == "" || comparableName(p.Name) == comparableName(name)
}

// comparableName reduces the alphabetic group of a person's name (PS3.5 6.2.1) to upper-case ASCII letters and digits.
func comparableName(name string) string {
	alphabetic, _, _ := strings.Cut(name, "=")
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return unicode.ToUpper(r)
		}
		return -1
	}, alphabetic)
}

// Patients implements [PatientLookup].
func (l *queryLister) Patients(ctx context.Context, study string) (patients []Patient, err error) {
	keys := attributes{tag.StudyInstanceUID: study, tag.PatientID: "", tag.PatientName: ""}
	found, _, err := l.find(ctx, dimse.Study, keys)
	for _, match := range found {
		if match[tag.StudyInstanceUID] == study {
			patients = append(patients, Patient{ID: match[tag.PatientID], Name: match[tag.PatientName]})
		}
	}
	return patients, err
}

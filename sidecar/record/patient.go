package record

import "strings"

// Patient is whose image it is. It is stored as JSON.
type Patient struct {
	Issuer    string `json:"issuer"`
	ID        string `json:"id"`
	Name      string `json:"name,omitempty"`
	BirthDate string `json:"birth_date,omitempty"`
}

// keySeparator cannot occur in an issuer or an ID, because DICOM separates values with it.
const keySeparator = `\`

// Key returns the patient key, which is the same for all of a patient's studies.
// A study without a patient ID counts as a patient of its own, and its UID is the key.
func (p Patient) Key(studyUID string) string {
	if p.ID == "" {
		return studyUID
	}
	return p.Issuer + keySeparator + p.ID
}

// PatientOfKey returns the issuer and the ID in a patient key. Both are empty for a study without a patient ID.
func PatientOfKey(key string) Patient {
	issuer, id, found := strings.Cut(key, keySeparator)
	if !found {
		return Patient{}
	}
	return Patient{Issuer: issuer, ID: id}
}

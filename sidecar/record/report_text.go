package record

import (
	"slices"
	"time"

	"example.com/akin/plugin/event"
)

// TextStatus says how far a radiologist's report has come.
type TextStatus string

// These are the statuses. A withdrawn report has no text, and is kept so that a repeat of it is known as one.
const (
	PreliminaryText TextStatus = "preliminary"
	FinalText       TextStatus = "final"
	CorrectedText   TextStatus = "corrected"
	WithdrawnText   TextStatus = "withdrawn"
)

// ReportText is a radiologist's report on a study, from an HL7 message or from a structured report in an archive.
// It is stored as JSON. A [Report], by contrast, is one that Akin writes.
type ReportText struct {
	// ID is the number of its row, or 0 before it is saved.
	ID int64 `json:"-"`

	// Patient is the patient key. PatientAlias is the key that the same patient has in images that state no issuer.
	// The two are the same unless a message names an assigning authority that is not the archive's issuer.
	Patient      string `json:"patient"`
	PatientAlias string `json:"patient_alias"`
	// BirthDate is YYYYMMDD, or "".
	BirthDate string `json:"birth_date,omitempty"`

	Status TextStatus `json:"status"`
	Author string     `json:"author,omitempty"`
	// WrittenAt is when the report was last changed, by its sender's clock. It may be zero.
	WrittenAt time.Time `json:"written_at,omitzero"`
	Text      string    `json:"text"`
	// Words are those that the text mentions and does not negate, as the full-text index spells them.
	Words []string `json:"words,omitempty"`

	// These are set for the text of a message.

	Accession string    `json:"accession,omitempty"`
	SentAt    time.Time `json:"sent_at,omitzero"`
	// Messages has a digest of each of the latest messages about the report.
	Messages []string `json:"messages,omitempty"`

	// These are set for the text of a structured report.

	Archive string         `json:"archive,omitempty"`
	Object  event.Instance `json:"object,omitzero"`
	// Replaces has the UIDs of the structured reports that this one supersedes.
	Replaces []string `json:"replaces,omitempty"`
}

// IsStructuredReport tells whether the text is from an object in an archive, and not from a message.
func (t *ReportText) IsStructuredReport() bool { return t.Archive != "" }

// IsAbout tells whether the report is on an image's study. This is the one definition of a match.
func (t *ReportText) IsAbout(i *Instance) bool {
	patient := i.PatientKey()
	if patient != t.Patient && patient != t.PatientAlias {
		return false
	}
	bothHaveBirthDates := t.BirthDate != "" && i.Patient.BirthDate != ""
	if bothHaveBirthDates && t.BirthDate != i.Patient.BirthDate {
		return false
	}
	if t.IsStructuredReport() {
		return t.Archive == i.Archive && t.Object.StudyInstanceUID == i.StudyInstanceUID
	}
	return t.Accession != "" && t.Accession == i.Attribute(AccessionAttribute)
}

// TextsInForce returns those of some texts that are about an image, and are neither withdrawn nor superseded.
func TextsInForce(i *Instance, candidates []*ReportText) []*ReportText {
	var about []*ReportText
	var superseded []string
	for _, t := range candidates {
		if t.IsAbout(i) {
			about = append(about, t)
			superseded = append(superseded, t.Replaces...)
		}
	}
	return slices.DeleteFunc(about, func(t *ReportText) bool {
		return t.Text == "" || slices.Contains(superseded, t.Object.SOPInstanceUID)
	})
}

// TextSelection picks the texts of one archive's structured reports. A zero field lets everything through.
type TextSelection struct {
	Archive              string
	ObjectUID, ArchiveID string
	Studies              []string
	// Before bounds the ID, to go through a long list page by page.
	Before int64
}

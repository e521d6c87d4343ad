package record

import "example.com/akin/features/cervigram"

// CervigramDetails is what Akin knows of a cervigram besides its [Instance] and its markings.
type CervigramDetails struct {
	// Instance is the ID of the image's record.
	Instance int64
	// UpToDate is false from a change of the image's drawings until its markings have followed.
	UpToDate bool
	// Version is the format of Look and of the markings' signatures, or 0 before there are any.
	Version int
	// Look is the search key of the whole photograph.
	Look []byte
	ClinicalContext
}

// ClinicalContext is the stage of a cervigram, with the findings of its examination. It is stored as JSON.
type ClinicalContext struct {
	Stage cervigram.Stage `json:"stage"`
	// StageBy is the person who gave the stage, or "" if the header did.
	StageBy  string   `json:"stage_by,omitempty"`
	Findings Findings `json:"findings,omitzero"`
}

// Findings are the four that have a fixed meaning for a cervigram's examination. All are optional. They are stored as
// JSON, apart from the findings of other names.
type Findings struct {
	Histology string `json:"histology,omitempty"`
	HPV       string `json:"hpv,omitempty"`
	Swede     *int   `json:"swede_score,omitempty"`
	Note      string `json:"note,omitempty"`
}

// These are the names of a cervigram's own [Findings] among the [NamedFindings].
const (
	HistologyName = "histology"
	HPVName       = "hpv"
	SwedeName     = "swede_score"
	NoteName      = "note"
)

// Named returns all four findings by name. One that is missing has the zero value.
func (f Findings) Named() NamedFindings {
	var swede FindingValue
	if f.Swede != nil {
		swede.Number = new(float64(*f.Swede))
	}
	return NamedFindings{
		HistologyName: {Category: f.Histology},
		HPVName:       {Category: f.HPV},
		SwedeName:     swede,
		NoteName:      {Text: f.Note},
	}
}

// CervigramFindingsIn is the inverse of [Findings.Named]. It passes over the findings of other names.
func CervigramFindingsIn(named NamedFindings) Findings {
	f := Findings{Histology: named[HistologyName].Category, HPV: named[HPVName].Category, Note: named[NoteName].Text}
	if score := named[SwedeName].Number; score != nil {
		f.Swede = new(int(*score))
	}
	return f
}

// CervigramEntry is what the index of cervigrams needs to know of one that has changed.
type CervigramEntry struct {
	Facets
	// Look is nil if the cervigram is gone, or has no signatures of the present version.
	Look []byte
	ClinicalContext
	// Markings have their ID, Proposal and Signature. Their outlines are read only on request.
	Markings []*Marking
}

package record

import (
	"cmp"

	"example.com/akin/features/cervigram"
)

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
	// Source is the name of an imported file, in lower case and without its folders.
	Source string
	ClinicalContext
}

// ClinicalContext is the stage of a cervigram, with the findings of its examination. It is stored as JSON.
type ClinicalContext struct {
	Stage cervigram.Stage `json:"stage"`
	// StageBy is the person who gave the stage, or "" if the header did.
	StageBy  string   `json:"stage_by,omitempty"`
	Findings Findings `json:"findings,omitzero"`
}

// Findings are what a colposcopist knows of a case besides its photographs. All are optional. They are stored as JSON.
type Findings struct {
	Histology string `json:"histology,omitempty"`
	HPV       string `json:"hpv,omitempty"`
	Swede     *int   `json:"swede_score,omitempty"`
	Note      string `json:"note,omitempty"`
}

// Over returns these findings, with those that they lack taken from earlier ones.
func (f Findings) Over(earlier Findings) Findings {
	return Findings{
		Histology: cmp.Or(f.Histology, earlier.Histology),
		HPV:       cmp.Or(f.HPV, earlier.HPV),
		Swede:     cmp.Or(f.Swede, earlier.Swede),
		Note:      cmp.Or(f.Note, earlier.Note),
	}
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

package store

import (
	"context"
	"strings"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/search"
)

// Selection picks instances. A zero field lets everything through.
type Selection struct {
	search.Filter
	UID, Study, ArchiveID, Patient string
	// Below picks the tagged images whose confidence is less.
	Below               *float64
	Disputed, Corrected bool
	// Stale picks the radiographs that were not described and tagged with these. An empty name asks for nothing.
	Stale *Versions
	// Unsettled picks the cervigrams whose signatures are not those of the present image, drawings and version.
	Unsettled bool
	// Source is the name of an imported cervigram's file, without its folders.
	Source string
	// Before and After bound the ID, to go through a long list page by page.
	Before, After int64
}

// Versions names the present model and encoder, "" for none.
type Versions struct{ Model, Encoder string }

func (s Selection) conditions(kind, archive string) *conditions {
	c := new(conditions)
	addIn(c, kind, s.Kinds)
	addIn(c, archive, s.Archives)
	addIn(c, "modality", s.Modalities)
	if !s.Code.IsUnknown() {
		c.add("code LIKE ?", s.codePattern())
	}
	addIf(c, "study_date >= ?", s.From)
	addIf(c, "study_date <> '' AND study_date <= ?", s.To)
	for _, patient := range s.NotPatients {
		c.add("patient <> ?", patient)
	}
	addIf(c, "sop_instance_uid = ?", s.UID)
	addIf(c, "study_instance_uid = ?", s.Study)
	addIf(c, "archive_id = ?", s.ArchiveID)
	addIf(c, "patient = ?", s.Patient)
	addIf(c, "model <> '' AND confidence < ?", s.Below)
	if s.Disputed {
		c.add("disputed") // as the partial index has it
	}
	addIf(c, "corrected = ?", s.Corrected)
	addIf(c, "id < ?", s.Before)
	addIf(c, "id > ?", s.After)
	addIf(c, "id IN (SELECT instance FROM cervigrams WHERE source = ?)", s.Source)
	if s.Unsettled {
		c.add("id IN (SELECT instance FROM cervigrams WHERE NOT settled OR version <> ?)", cervigram.Version)
	}
	if s.Stale != nil {
		c.add("kind"+unindexed+" = ? AND (signature_version <> ? OR ? NOT IN (model, '') OR ? NOT IN (encoder, ''))",
			intake.Radiograph, radiograph.SignatureVersion, s.Stale.Model, s.Stale.Encoder)
	}
	return c
}

func (s Selection) codePattern() string { return strings.ReplaceAll(s.Code.String(), "*", "_") }

// Count returns the number of selected records.
func (q Queries) Count(ctx context.Context, s Selection) (int, error) {
	c := s.conditions("kind", "archive")
	return scalar[int](ctx, q, "SELECT COUNT(*) FROM instances"+c.where(), c.args...)
}

package store

import (
	"strings"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

// indexChoice says whether a query may use the indexes that start with the columns kind and archive.
// Most rows share their kind and their archive. SQLite has no statistics to tell it so, and left to itself would
// read and sort a whole archive by these indexes.
type indexChoice struct{ kind, archive bool }

var (
	anyIndex     = indexChoice{kind: true, archive: true}
	neitherIndex = indexChoice{}
)

func (c indexChoice) kindColumn() string {
	if c.kind {
		return "kind"
	}
	return "kind" + unindexed
}

func (c indexChoice) archiveColumn() string {
	if c.archive {
		return "archive"
	}
	return "archive" + unindexed
}

// onlyRareKinds tells whether a filter leaves out the radiographs, which fill most of the table in most archives.
func onlyRareKinds(f record.Filter) bool { return !f.AdmitsKind(record.Radiograph) }

// filterConditions translates a filter to SQL. It selects the rows of the table instances that
// [record.Filter.AdmitsRecord] admits.
func filterConditions(f record.Filter, indexes indexChoice) *conditions {
	c := new(conditions)
	addOneOf(c, indexes.kindColumn(), f.Kinds)
	addOneOf(c, indexes.archiveColumn(), f.Archives)
	for _, attribute := range record.HeaderAttributes {
		addOneOf(c, attribute.Name, f.Header[attribute.Name])
	}
	if !f.Code.IsUnknown() {
		c.add("code LIKE ?", likePattern(f.Code))
	}
	if f.Shows != nil {
		var patterns []any
		for _, pattern := range f.Shows {
			patterns = append(patterns, likePattern(pattern))
		}
		c.add("(FALSE"+strings.Repeat(" OR code LIKE ?", len(patterns))+")", patterns...)
	}
	first, last, bounded := f.Dates()
	if bounded {
		c.add(studiedBetween, first, last)
	}
	if f.Age != nil {
		c.add(agedBetween, f.Age.Min, f.Age.Max)
	}
	if f.Confidence != nil {
		c.add(confidenceBetween, f.Confidence.Min, f.Confidence.Max)
	}
	addIfSet(c, "id IN ("+selectCollected+")", f.Collection)
	addIfSet(c, hasAnyFlaw, int(f.Flaws))
	addIfSet(c, "confusion = ?", string(f.Confusion))
	addIfSet(c, "patient_id = ?", f.PatientID)
	addIfSet(c, "study_instance_uid = ?", f.StudyUID)
	if f.Name != nil {
		term, args := nameTerm(f.Name)
		c.add(term, args...)
	}
	addMentions(c, f.Says)
	for _, term := range f.Findings {
		condition, args := passesFindingTerm("id", term)
		c.add(condition, args...)
	}
	for _, patient := range f.NotPatients {
		c.add("patient <> ?", patient)
	}
	return c
}

// These terms are shared with the probes of a listing.
const (
	studiedBetween    = "study_date >= ? AND study_date <= ?"
	hasAnyFlaw        = "(flaws & ?) <> 0"
	agedBetween       = "age >= ? AND age <= ?"
	confidenceBetween = "tag_confidence >= ? AND tag_confidence <= ?"
	confidenceBelow   = "model <> '' AND confidence < ?"
)

// likePattern returns the pattern for LIKE that matches the same codes as a pattern for [irma.Code.Matches].
func likePattern(pattern irma.Code) string {
	like := strings.ReplaceAll(pattern.String(), string(irma.Wildcard), "_")
	return strings.ReplaceAll(like, string(irma.OnlyWildcard), string(irma.Wildcard))
}

// selectionConditions translates a selection to SQL on the table instances.
func selectionConditions(s record.Selection, indexes indexChoice) *conditions {
	c := filterConditions(s.Filter, indexes)
	addIfSet(c, "sop_instance_uid = ?", s.UID)
	addIfSet(c, "study_instance_uid = ?", s.Study)
	addIfSet(c, "archive_id = ?", s.ArchiveID)
	addIfSet(c, "patient = ?", s.Patient)
	if s.Below != nil {
		c.add(confidenceBelow, *s.Below)
	}
	if s.Disputed {
		// A partial index serves only a query that repeats its condition word for word.
		c.add("disputed")
	}
	if s.Taught {
		c.add("taught")
	}
	if s.Behind {
		c.add("behind")
	}
	addIfSet(c, "corrected = ?", s.Corrected)
	addIfSet(c, "id < ?", s.Before)
	addIfSet(c, "id > ?", s.After)
	if s.Source != "" {
		p := sourceProbe(s.Source)
		c.add("id IN ("+p.query+")", p.args...)
	}
	if s.OutdatedCervigrams {
		c.add("id IN (SELECT instance FROM cervigrams WHERE NOT settled OR version <> ?)", cervigram.Version)
	}
	if s.OutdatedRadiographs != nil {
		present := s.OutdatedRadiographs
		c.add("kind"+unindexed+" = ?", record.Radiograph)
		// The '' in each list keeps an empty name from counting as a difference.
		const outdated = "(signature_version <> ? OR ? NOT IN (model, '') OR ? NOT IN (encoder, ''))"
		c.add(outdated, radiograph.SignatureVersion, present.Model, present.Encoder)
	}
	return c
}

package findings

import (
	"fmt"
	"math"

	"example.com/akin/sidecar/record"
)

// ownTypes has the type of each of a cervigram's own findings.
var ownTypes = map[string]record.FindingType{
	record.HistologyName: record.CategoryFinding,
	record.HPVName:       record.CategoryFinding,
	record.SwedeName:     record.NumberFinding,
	record.NoteName:      record.TextFinding,
}

// SpellChange is [Normalise] for a cervigram's own findings among the named ones of a change.
// The error is a [record.InvalidFinding].
func SpellChange(change record.FindingsChange) (record.FindingsChange, error) {
	for name, wanted := range ownTypes {
		if _, onImage := change.Image[name]; onImage {
			return change, record.InvalidFinding(fmt.Sprintf("a cervigram's %s belongs to its study", name))
		}
		if given := change.Study[name].Type(); given != "" && given != wanted {
			return change, record.InvalidFinding(fmt.Sprintf("a cervigram's %s is a %s, not a %s", name, wanted, given))
		}
	}
	if score := change.Study[record.SwedeName].Number; score != nil && *score != math.Trunc(*score) {
		return change, record.InvalidFinding(fmt.Sprintf("the Swede score %v is not a whole number", *score))
	}
	own, err := Normalise(record.CervigramFindingsIn(change.Study))
	if err != nil {
		return change, record.InvalidFinding(err.Error())
	}

	spelt := record.NamedFindings{}
	ownByName := own.Named()
	for name, value := range change.Study {
		spelt[name] = value
		if ownValue, isOwn := ownByName[name]; isOwn {
			spelt[name] = ownValue
		}
	}
	change.Study = spelt
	return change, nil
}

// FilterOfTerm returns the filter that a general term on the histology or the HPV result stands for.
// It returns false for a term on another finding, or one that lists no category.
func FilterOfTerm(term record.FindingTerm) (Filter, bool) {
	if len(term.Categories) == 0 {
		return Filter{}, false
	}
	switch term.Name {
	case record.HistologyName:
		return Filter{Histology: term.Categories}, true
	case record.HPVName:
		return Filter{HPV: term.Categories}, true
	}
	return Filter{}, false
}

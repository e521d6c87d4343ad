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

// FilterOfTerm returns the filter that a general term on the histology or the HPV result stands for, without the values
// that [ParseFilter] refuses. It returns false if that leaves none, or if the term is on another finding.
func FilterOfTerm(term record.FindingTerm) (Filter, bool) {
	var filter Filter
	for _, category := range term.Categories {
		// A refused value gives no results to add. It may be a site's own word, so it is no error here.
		switch term.Name {
		case record.HistologyName:
			results, _ := parseHistologies(category)
			filter.Histology = append(filter.Histology, results...)
		case record.HPVName:
			results, _ := parseHPVResults(category)
			filter.HPV = append(filter.HPV, results...)
		}
	}
	return filter, filter.Histology != nil || filter.HPV != nil
}

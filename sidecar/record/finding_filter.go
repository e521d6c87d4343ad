package record

import "slices"

// FindingTerm is one condition of a [Filter] on a named finding. It leaves out the images that lack the finding.
// A term with only a name admits any value.
type FindingTerm struct {
	Name string
	// Between admits the numbers in a range, which may be negative or infinite at either end.
	Between *Range[float64]
	// Numbers and Categories admit any value that is in either list, unless Between is set.
	// The categories are spelt as by [CategoryKey].
	Numbers    []float64
	Categories []string
}

// ListsValues tells whether the term names the values that it admits.
func (t FindingTerm) ListsValues() bool { return len(t.Numbers) > 0 || len(t.Categories) > 0 }

// Admits tells whether an image's findings pass the term.
func (t FindingTerm) Admits(findings NamedFindings) bool {
	value, has := findings[t.Name]
	switch {
	case !has:
		return false
	case t.Between != nil:
		return value.Number != nil && t.Between.Has(*value.Number)
	case !t.ListsValues():
		return true
	case value.Number != nil:
		return slices.Contains(t.Numbers, *value.Number)
	}
	return value.Category != "" && slices.Contains(t.Categories, CategoryKey(value.Category))
}

// CanAdmit tells whether any value of a type could pass the term.
func (t FindingTerm) CanAdmit(valueType FindingType) bool {
	switch {
	case t.Between != nil:
		return valueType == NumberFinding
	case !t.ListsValues():
		return true
	case valueType == NumberFinding:
		return len(t.Numbers) > 0
	}
	return valueType == CategoryFinding
}

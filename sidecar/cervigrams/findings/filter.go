package findings

import (
	"slices"
	"strings"

	"example.com/akin/sidecar/record"
)

// Filter picks cases by their findings. A zero field lets everything through.
// Any other value leaves out the cases that lack the finding.
type Filter struct {
	// Histology and HPV list the accepted values, spelt as by [Normalise].
	Histology, HPV     []string
	MinSwede, MaxSwede *int
}

// Admits tells whether findings pass. "positive" admits every genotype, and "positive 16" any result with 16.
func (f *Filter) Admits(found *record.Findings) bool {
	if f.Histology != nil && !slices.Contains(f.Histology, found.Histology) {
		return false
	}
	if f.MinSwede != nil && (found.Swede == nil || *found.Swede < *f.MinSwede) {
		return false
	}
	if f.MaxSwede != nil && (found.Swede == nil || *found.Swede > *f.MaxSwede) {
		return false
	}
	if f.HPV == nil {
		return true
	}
	return slices.ContainsFunc(f.HPV, func(wanted string) bool { return hasAllWords(found.HPV, wanted) })
}

// hasAllWords tells whether each word of wanted is a whole word of text.
func hasAllWords(text, wanted string) bool {
	for word := range strings.FieldsSeq(wanted) {
		if !strings.Contains(" "+text+" ", " "+word+" ") {
			return false
		}
	}
	return true
}

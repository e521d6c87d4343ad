package archive

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/plugin/event"
)

// attributes holds the keys of a C-FIND or QIDO-RS query, or one match of its answer. A key with an empty value
// only asks for the attribute to be returned. Several values are joined by backslashes.
type attributes map[tag.Tag]string

// uniqueKeys returns the keys that select one instance. Where a UID is empty, they ask for it instead.
func uniqueKeys(i event.Instance) attributes {
	return attributes{
		tag.StudyInstanceUID:  i.StudyInstanceUID,
		tag.SeriesInstanceUID: i.SeriesInstanceUID,
		tag.SOPInstanceUID:    i.SOPInstanceUID,
	}
}

// with returns a copy in which one attribute is set.
func (a attributes) with(t tag.Tag, value string) attributes {
	changed := maps.Clone(a)
	changed[t] = value
	return changed
}

// resultFrom builds a match for these keys, reading the values of each from a response.
func (a attributes) resultFrom(values func(tag.Tag) []string) attributes {
	result := attributes{}
	for t := range a {
		result[t] = strings.Join(values(t), `\`)
	}
	return result
}

// number returns an attribute as a whole number, or 0 if it is missing or malformed.
func (a attributes) number(t tag.Tag) int {
	n, _ := strconv.Atoi(strings.TrimSpace(a[t]))
	return n
}

// sortBy sorts matches by the text of one attribute.
func sortBy(t tag.Tag, matches []attributes) {
	slices.SortFunc(matches, func(a, b attributes) int { return cmp.Compare(a[t], b[t]) })
}

package record

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// textSeparator stands between the texts that [NamedFindings.Join] has joined.
const textSeparator = "; "

// Join returns all the findings of two sets, with two texts of one name one after the other.
// If they have other values of one name that differ, it returns that name instead.
func (f NamedFindings) Join(other NamedFindings) (joined NamedFindings, differing string) {
	joined = f.With(other)
	for _, name := range slices.Sorted(maps.Keys(other)) {
		value, inBoth := f[name]
		if !inBoth || value.Equal(other[name]) {
			continue
		}
		if value.Text == "" || other[name].Text == "" {
			return nil, name
		}
		value.Text = joinTexts(value.Text, other[name].Text)
		if utf8.RuneCountInString(value.Text) > MaxFindingText {
			return nil, name
		}
		joined[name] = value
	}
	return joined, ""
}

// joinTexts returns two texts as one. If the first has been joined from the second already, it stays as it is.
func joinTexts(first, second string) string {
	if strings.Contains(textSeparator+first+textSeparator, textSeparator+second+textSeparator) {
		return first
	}
	return first + textSeparator + second
}

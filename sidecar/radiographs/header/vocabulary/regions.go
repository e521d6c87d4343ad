package vocabulary

import (
	"fmt"
	"slices"

	"example.com/akin/features/irma"
)

// This file keeps an abbreviation to the regions of the body where it has its meaning. OM is a view of the skull, but
// beside a foot it is osteomyelitis.

// parseRegions reads the body parts that follow the [regionMark] in a table.
func (v *Vocabulary) parseRegions(names string) ([]string, error) {
	if names == "" {
		return nil, nil
	}
	meant, err := v.parseMeaning(names)
	if err != nil || len(meant.parts) == 0 {
		return nil, fmt.Errorf("after the %s, want known body parts, not %.40q", regionMark, names)
	}
	return meant.parts, nil
}

// appliesTo tells whether a phrase can be about one of some body parts. Any phrase can if there are none.
func (e entry) appliesTo(parts []string) bool {
	if len(e.regions) == 0 || len(parts) == 0 {
		return true
	}
	return len(partsWithin(parts, e.regions)) > 0 || len(partsWithin(e.regions, parts)) > 0
}

// scanAbout scans a text without the phrases that cannot apply to its body parts. A text that names none is taken to be
// about those of some codes.
func (v *Vocabulary) scanAbout(text []word, shown []irma.Code) scanner {
	first := scanner{vocabulary: v}
	first.scan(text)

	// A phrase such as "L CC" names the breast, and must not vouch for itself.
	isLimited := func(e entry) bool { return len(e.regions) > 0 }
	unlimited := slices.DeleteFunc(slices.Clone(first.found), isLimited)
	parts := namedParts(withoutDoubtfulParts(unlimited, first.unknown))
	if len(parts) == 0 {
		for _, code := range shown {
			parts = append(parts, code.Stated(irma.Anatomy))
		}
	}
	isMisplaced := func(e entry) bool { return !e.appliesTo(parts) }
	if !slices.ContainsFunc(first.found, isMisplaced) {
		return first
	}

	second := scanner{vocabulary: v, about: parts}
	second.scan(text)
	return second
}

// applicable returns those of a phrase's entries that can apply to what the text is about.
func (s *scanner) applicable(entries []entry) []entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !e.appliesTo(s.about) })
}

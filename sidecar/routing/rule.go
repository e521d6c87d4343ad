package routing

import (
	"slices"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

// Rule says which tags a route sends. Without patterns it matches nothing. It is stored as JSON.
type Rule struct {
	// Patterns are as from [irma.ParsePrefix]. A tag must match one of them.
	Patterns []irma.Code `json:"patterns"`
	// Threshold is the least confidence of each axis that the pattern names, as far down as the pattern goes.
	Threshold float64 `json:"threshold"`
}

// Matches tells whether an image's tag fits the rule, and is sure enough.
func (r Rule) Matches(i *record.Instance) bool {
	confidence, fits := r.Confidence(i)
	return fits && confidence >= r.Threshold
}

// Confidence tells whether an image's tag fits the rule, and how sure the least sure of the named axes is.
// The tag of an unfamiliar image or of a test pattern fits no rule, unless a person has given it.
func (r Rule) Confidence(i *record.Instance) (confidence float64, fits bool) {
	switch {
	case i.Kind != record.Radiograph:
		return 0, false
	case r.matchesByPerson(i):
		return 1, true
	case i.Correction != nil, i.Tagging == nil, i.Tagging.Unfamiliar, i.Tagging.TestPattern:
		return 0, false
	}
	code, _ := i.Tag()
	for _, pattern := range r.Patterns {
		if code.Matches(pattern) {
			fits = true
			confidence = max(confidence, confidenceIn(pattern, i.Tagging))
		}
	}
	return confidence, fits
}

// trusts tells that an image which matches the rule does not owe that to one of the tainted models.
func (r Rule) trusts(i *record.Instance, tainted []string) bool {
	return r.matchesByPerson(i) || !slices.Contains(tainted, i.Model())
}

// matchesByPerson tells that what a person has said of an image is enough to match the rule.
func (r Rule) matchesByPerson(i *record.Instance) bool {
	said := i.Correction
	if said == nil {
		said = i.Taught
	}
	return said != nil && slices.ContainsFunc(r.Patterns, said.Code.Matches)
}

// confidenceIn returns the confidence of the least sure axis that a pattern names, in a tag that matches it.
func confidenceIn(pattern irma.Code, tagging *record.Tagging) float64 {
	least := 1.0
	for _, axis := range irma.Axes {
		depth := len(pattern.Stated(axis))
		positions := tagging.Positions[axis]
		switch {
		case depth == 0:
			continue
		case depth <= len(positions):
			least = min(least, positions[depth-1])
		default:
			// A tag from the pixels alone has one confidence for the whole axis.
			least = min(least, tagging.Axes[axis])
		}
	}
	return least
}

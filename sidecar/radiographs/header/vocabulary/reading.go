package vocabulary

import (
	"slices"
	"strings"
	"unicode"

	"example.com/akin/features/irma"
)

// spine is a value of the IRMA anatomy.
const spine = "3"

// pairedParts are the arms, the legs, the breasts, the clavicles and the ribs.
var pairedParts = []string{"4", "9", "6", "511", "515"}

// Reading is what a text says about a radiograph.
type Reading struct {
	meaning
	// Unknown has the words and numbers that the vocabulary does not know, in lower case and without accents.
	Unknown []string
	// hasNegation tells that the text has a word such as "without". What follows that word is left out.
	hasNegation bool
}

// Read returns what the value of a DICOM attribute says. If the value names no body part, an abbreviated view must fit
// one of those that other attributes say are shown.
func (v *Vocabulary) Read(value string, shown ...irma.Code) Reading {
	reading := v.read(splitAttribute(value), shown)
	// The spine has no sides, and the L of "SPINE L" stands for lumbar.
	if len(reading.parts) == 1 && isWithin(reading.parts[0], spine) {
		reading.sides = nil
	}
	return reading
}

func (v *Vocabulary) read(text []word, shown []irma.Code) Reading {
	s := v.scanAbout(text, shown)
	found := withoutDoubtfulParts(s.found, s.unknown)
	found = withoutUnsureSides(found)
	found = withoutSidesLainOn(found)
	said := combine(found)
	// Two sides with a lateral view give the way of the beam, as in "R→L", or else they name two images.
	if len(said.sides) == 1 && !slices.ContainsFunc(said.parts, isPaired) {
		said = combine(withSidedLateralViews(found))
	}
	return Reading{meaning: said, Unknown: s.unknown, hasNegation: s.hasNegation}
}

// combine returns what several phrases say together.
func combine(found []entry) meaning {
	said := meaning{parts: mostSpecific(namedParts(found))}
	for _, e := range found {
		said.views = appendNew(said.views, e.views...)
		said.sides = appendNew(said.sides, e.sides...)
	}
	said.views = mostSpecific(said.views)
	return said
}

// Anatomy returns the body parts that the text names, on the given side as far as the IRMA code can state it.
// Several are alternatives: the text names them all, or has a word that can mean any of them.
func (r Reading) Anatomy(side irma.Side) []irma.Code {
	var codes []irma.Code
	for _, part := range r.parts {
		codes = appendNew(codes, irma.Unknown.WithAxis(irma.Anatomy, part).WithSide(side))
	}
	return codes
}

// Views returns the views that the text names. Several are alternatives.
func (r Reading) Views() []irma.Code {
	var codes []irma.Code
	for _, view := range r.views {
		codes = append(codes, irma.Unknown.WithAxis(irma.Direction, view))
	}
	return codes
}

// Sides returns the sides of the body that the text names: none, one or both.
func (r Reading) Sides() []irma.Side { return slices.Clone(r.sides) }

// Side returns the side that the text names, or irma.NoSide if it names none or both.
func (r Reading) Side() irma.Side {
	if len(r.sides) != 1 {
		return irma.NoSide
	}
	return r.sides[0]
}

// withoutDoubtfulParts drops the doubtful body parts if the text has sure ones or unknown words, as for "head" in
// "fibular head". One that lies within a sure part stays, as "dorsal" does in "columna dorsal".
func withoutDoubtfulParts(found []entry, unknown []string) []entry {
	var sureParts []string
	for _, e := range found {
		if !e.doubtful {
			sureParts = append(sureParts, e.parts...)
		}
	}
	isWord := func(text string) bool { return !strings.ContainsFunc(text, unicode.IsDigit) }
	if len(sureParts) == 0 && !slices.ContainsFunc(unknown, isWord) {
		return found
	}
	return slices.DeleteFunc(found, func(e entry) bool {
		return e.doubtful && len(e.parts) > 0 && len(partsWithin(e.parts, sureParts)) == 0
	})
}

// namedParts returns the body parts of all phrases. A phrase that can mean several is narrowed by the region that
// another one names, which then is no part of its own: "dedo" is a finger or a toe, and "dedo pie" is a toe.
func namedParts(found []entry) []string {
	var regions []string
	for _, e := range found {
		if len(e.parts) == 1 {
			regions = appendNew(regions, e.parts[0])
		}
	}
	parts := slices.Clone(regions)
	for _, e := range found {
		if len(e.parts) < 2 {
			continue
		}
		narrowed := partsWithin(e.parts, regions)
		if len(narrowed) == 0 {
			parts = appendNew(parts, e.parts...)
			continue
		}
		parts = slices.DeleteFunc(parts, func(region string) bool {
			return len(partsWithin(narrowed, []string{region})) > 0
		})
		parts = appendNew(parts, narrowed...)
	}
	return parts
}

// partsWithin returns the parts that lie within one of the regions.
func partsWithin(parts, regions []string) []string {
	var within []string
	for _, part := range parts {
		if slices.ContainsFunc(regions, func(region string) bool { return isWithin(part, region) }) {
			within = append(within, part)
		}
	}
	return within
}

// isWithin tells whether a value of an axis is a term or lies below it. Zeros at the term's end do not count.
func isWithin(value, term string) bool { return strings.HasPrefix(value, strings.TrimRight(term, "0")) }

func isPaired(part string) bool { return len(partsWithin([]string{part}, pairedParts)) > 0 }

// mostSpecific drops each value that another one continues, such as the spine beside the cervical spine.
// A value that ends in 0 is a class of its own, so the chest stays beside the ribs.
func mostSpecific(values []string) []string {
	var kept []string
	for _, value := range values {
		continues := func(other string) bool { return other != value && strings.HasPrefix(other, value) }
		if !slices.ContainsFunc(values, continues) {
			kept = append(kept, value)
		}
	}
	return kept
}

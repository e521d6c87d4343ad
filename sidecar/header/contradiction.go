package header

import (
	"strings"

	"example.com/akin/features/irma"
)

// Contradiction is a statement of the header that the pixels rule out.
type Contradiction struct {
	// Attribute is a DICOM keyword, or "Description" for a label that a rule gave.
	Attribute string `json:"attribute"`
	// Header is the attribute's value.
	Header string `json:"header"`
	// Pixels is what the image shows instead: a value for the attribute where there is one, or else words.
	Pixels string    `json:"pixels"`
	Axis   irma.Axis `json:"axis"`
}

// Contradictions compares the label of a header with a code found from pixels, which should state only what
// the classifier is sure of. A more or less specific term is no contradiction, nor is an overlapping one.
func Contradictions(f Facts, labelled, pixel irma.Code) []Contradiction {
	var found []Contradiction
	side := f.Laterality
	switch {
	case !irma.Compatible(irma.Anatomy, labelled, pixel):
		found = append(found, f.blame(irma.Anatomy, f.anatomyClaims(), pixel, irma.BodyPart(pixel)))
	case side != irma.NoSide && pixel.Side() != irma.NoSide && pixel.Side() != side:
		found = append(found, Contradiction{"Laterality", string(side), string(pixel.Side()), irma.Anatomy})
	}
	// Sites use AP and PA loosely for limbs, where the two look much alike.
	loose := isLimb(pixel) && labelled.Matches(frontal) && pixel.Matches(frontal)
	if !loose && !irma.Compatible(irma.Direction, labelled, pixel) {
		found = append(found, f.blame(irma.Direction, f.viewClaims(labelled), pixel, irma.ViewPosition(pixel)))
	}
	return found
}

// blame names the first attribute that the pixels rule out. If there is none, a rule made the label.
func (f Facts) blame(a irma.Axis, claims []claim, pixel irma.Code, term string) Contradiction {
	if term == "" {
		term = irma.Builtin().Meaning(a, pixel.Axis(a))
	}
	for _, c := range claims {
		if !irma.Compatible(a, c.code, pixel) {
			return Contradiction{c.attribute, c.value, term, a}
		}
	}
	return Contradiction{"Description", strings.Join(f.descriptions(), "; "), term, a}
}

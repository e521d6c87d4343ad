package header

import (
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

// Contradictions compares the label of a header with a code found from pixels, which should state only what
// the classifier is sure of. A more or less specific term is no contradiction, nor is an overlapping one.
func Contradictions(h record.Header, labelled, pixel irma.Code) []record.Contradiction {
	var found []record.Contradiction

	bothNameASide := h.Laterality != irma.NoSide && pixel.Side() != irma.NoSide
	switch {
	case !irma.Compatible(irma.Anatomy, labelled, pixel):
		found = append(found, ruledOut(h, irma.Anatomy, anatomyClaims(h), pixel, irma.BodyPart(pixel)))
	case bothNameASide && pixel.Side() != h.Laterality:
		found = append(found, record.Contradiction{
			Attribute: "Laterality",
			Header:    string(h.Laterality),
			Pixels:    string(pixel.Side()),
			Axis:      irma.Anatomy,
		})
	}

	// Sites use AP and PA loosely for limbs, where the two look much alike.
	isFrontalLimb := isLimb(pixel) && labelled.Matches(frontal) && pixel.Matches(frontal)
	if !isFrontalLimb && !irma.Compatible(irma.Direction, labelled, pixel) {
		claims := viewClaims(h, labelled)
		found = append(found, ruledOut(h, irma.Direction, claims, pixel, irma.ViewPosition(pixel)))
	}
	return found
}

// ruledOut names the first attribute that the pixels rule out on an axis. If there is none, a rule made the
// label, and it names the descriptions. shown is DICOM's term for what the pixels show, or "" if DICOM has none.
func ruledOut(h record.Header, axis irma.Axis, claims []claim, pixel irma.Code, shown string) record.Contradiction {
	if shown == "" {
		shown = irma.Builtin().Meaning(axis, pixel.Axis(axis))
	}
	for _, c := range claims {
		if !irma.Compatible(axis, c.code, pixel) {
			return record.Contradiction{Attribute: c.attribute, Header: c.value, Pixels: shown, Axis: axis}
		}
	}
	described := strings.Join(descriptions(h), "; ")
	return record.Contradiction{Attribute: "Description", Header: described, Pixels: shown, Axis: axis}
}

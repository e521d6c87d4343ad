package header

import (
	"slices"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/radiographs/header/vocabulary"
	"example.com/akin/sidecar/record"
)

// Contradictions compares the label of a header with a code found from pixels, which should state only what
// the classifier is sure of. A more or less specific term is no contradiction, nor is an overlapping one.
func Contradictions(h record.Header, labelled, pixel irma.Code) []record.Contradiction {
	var found []record.Contradiction
	witnesses := definedWitnesses(h)

	// A description that disputes an attribute cuts the label short. The attribute is judged all the same.
	labelled = refined(labelled, irma.Anatomy, agreedBy(irma.Anatomy, witnesses))
	labelled = refined(labelled, irma.Direction, agreedView(witnesses, labelled))

	bothNameASide := h.Laterality != irma.NoSide && pixel.Side() != irma.NoSide
	switch {
	case !irma.Compatible(irma.Anatomy, labelled, pixel):
		found = append(found, ruledOut(h, irma.Anatomy, witnesses, pixel, irma.BodyPart(pixel)))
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
		found = append(found, ruledOut(h, irma.Direction, witnesses, pixel, irma.ViewPosition(pixel)))
	}
	return found
}

// ruledOut names the first attribute that the pixels rule out on an axis. If there is none, a description or a rule
// made the label, and it names the descriptions. shown is DICOM's term for what the pixels show, or "" if it has none.
func ruledOut(
	h record.Header,
	axis irma.Axis,
	witnesses []Witness,
	pixel irma.Code,
	shown string,
) record.Contradiction {
	if shown == "" {
		shown = irma.Builtin().Meaning(axis, pixel.Axis(axis))
	}
	fits := func(alternative irma.Code) bool { return irma.Compatible(axis, alternative, pixel) }
	for _, w := range witnesses {
		if len(w.on(axis)) > 0 && !slices.ContainsFunc(w.on(axis), fits) {
			return record.Contradiction{Attribute: w.Attribute, Header: w.Text, Pixels: shown, Axis: axis}
		}
	}
	described := strings.Join(descriptions(h), "; ")
	if described == "" {
		// The site's own words or rules gave BodyPartExamined its meaning.
		return record.Contradiction{Attribute: bodyPartExamined, Header: h.BodyPartExamined, Pixels: shown, Axis: axis}
	}
	return record.Contradiction{Attribute: "Description", Header: described, Pixels: shown, Axis: axis}
}

// descriptions returns the descriptions that are not empty, the most specific first.
func descriptions(h record.Header) []string {
	var texts []string
	for _, w := range readWitnesses(vocabulary.Builtin(), h, irma.NoSide) {
		if isDescription(w) {
			texts = appendNew(texts, w.Text)
		}
	}
	return texts
}

package record

import (
	"fmt"
	"slices"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
)

// Flaws is a set of things that are amiss with a radiograph as its station sent it. It is a stored format.
type Flaws uint8

const (
	// EmptyHeader tells that neither BodyPartExamined nor AnatomicRegionSequence has a value.
	EmptyHeader Flaws = 1 << iota
	// WrongHeader tells that the tag rules out a body part, a view or a side that the header states.
	WrongHeader
	// Turned tells that the image does not lie upright.
	Turned
)

// Flaws returns what is amiss with an image. Only a radiograph has flaws.
func (i *Instance) Flaws() (flaws Flaws) {
	if i.Kind != Radiograph {
		return 0
	}
	if i.Header.BodyPartExamined == "" && len(i.Header.AnatomicRegions) == 0 {
		flaws |= EmptyHeader
	}
	if len(i.headerErrors()) > 0 {
		flaws |= WrongHeader
	}
	if i.Turn() != radiograph.Upright {
		flaws |= Turned
	}
	return flaws
}

// headerErrors returns the statements of the header that the tag rules out.
// A correction takes an image out of review, but its header was as right or as wrong as the correction shows.
func (i *Instance) headerErrors() []Contradiction {
	if i.Tagging == nil {
		return nil
	}
	if i.Correction == nil {
		return i.Tagging.Contradictions
	}
	corrected := i.Correction.Code
	var found []Contradiction
	for _, axis := range []irma.Axis{irma.Anatomy, irma.Direction} {
		found = append(found, i.Tagging.witnessesAgainst(corrected, axis)...)
	}
	side := i.Header.Laterality
	if side != irma.NoSide && corrected.Side() != irma.NoSide && side != corrected.Side() {
		found = append(found, Contradiction{
			Attribute: "Laterality",
			Header:    string(side),
			Pixels:    string(corrected.Side()),
			Axis:      irma.Anatomy,
		})
	}
	return found
}

// definedAttributes are those that DICOM defines for an axis. Unlike a description, each is about the image itself.
var definedAttributes = map[irma.Axis][]string{
	irma.Anatomy:   {"BodyPartExamined", "AnatomicRegionSequence"},
	irma.Direction: {"ViewPosition", "ViewCodeSequence"},
}

// witnessesAgainst returns the statements of the header that a person's code rules out on one axis.
func (t *Tagging) witnessesAgainst(code irma.Code, axis irma.Axis) []Contradiction {
	agrees := func(said irma.Code) bool { return irma.Compatible(axis, said, code) }
	var found []Contradiction
	for _, w := range t.Witnesses {
		isDisputed := slices.ContainsFunc(t.Contradictions, func(c Contradiction) bool {
			return c.Attribute == w.Attribute && c.Axis == axis
		})
		isDefined := slices.Contains(definedAttributes[axis], w.Attribute)
		named := slices.DeleteFunc(slices.Clone(w.Codes), func(said irma.Code) bool { return said.Stated(axis) == "" })
		if (isDisputed || isDefined) && len(named) > 0 && !slices.ContainsFunc(named, agrees) {
			shown := termFor(code, axis)
			found = append(found, Contradiction{Attribute: w.Attribute, Header: w.Text, Pixels: shown, Axis: axis})
		}
	}
	return found
}

// termFor returns DICOM's term for an axis of a code where there is one, and otherwise words.
func termFor(code irma.Code, axis irma.Axis) string {
	term := irma.BodyPart(code)
	if axis == irma.Direction {
		term = irma.ViewPosition(code)
	}
	if term == "" {
		return irma.Builtin().Meaning(axis, code.Axis(axis))
	}
	return term
}

// Confusion names one way in which headers are wrong: an attribute, what the image shows, and what the attribute says
// instead. It is a stored format.
type Confusion string

const confusionSeparator = "|"

// Confusion returns the first error of an image's header, or "" if it has none.
func (i *Instance) Confusion() Confusion {
	found := i.headerErrors()
	if len(found) == 0 {
		return ""
	}
	// The header's text comes last, since only it may have the separator. It is cut, since the database indexes it.
	parts := []string{found[0].Attribute, found[0].Pixels, fmt.Sprintf("%.64s", found[0].Header)}
	return Confusion(strings.Join(parts, confusionSeparator))
}

// Parts takes a confusion apart.
func (c Confusion) Parts() (attribute, shown, said string) {
	attribute, rest, _ := strings.Cut(string(c), confusionSeparator)
	shown, said, _ = strings.Cut(rest, confusionSeparator)
	return attribute, shown, said
}

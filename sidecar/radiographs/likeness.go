package radiographs

import (
	"math"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

// Likeness says whether two tags agree in some respect. The values are in order, from most alike to least.
type Likeness int

const (
	// Same tells that both tags state it, and agree.
	Same Likeness = iota
	// Unstated tells that one of the tags leaves it open.
	Unstated
	// Different tells that both tags state it, and differ.
	Different
)

// These are the first positions of the IRMA anatomy that need a rule of their own.
const (
	spine     = '3'
	upperLimb = '4'
	breast    = '6'
	lowerLimb = '9'
)

// These are how many positions of the IRMA direction tell frontal from lateral, and PA from AP.
const (
	viewPositions       = 1
	projectionPositions = 2
)

// bodyPart returns the positions of a code's anatomy that name its body part, or "" if the code does not state them.
// The spine and the limbs have several body parts, such as the knee. Every other region is one.
func bodyPart(code irma.Code) string {
	anatomy := code.Axis(irma.Anatomy)
	part := anatomy[:1]
	switch anatomy[0] {
	case spine, upperLimb, lowerLimb:
		part = anatomy[:2]
	}
	if part == "0" || strings.ContainsRune(part, irma.Wildcard) {
		return ""
	}
	return part
}

// comparePositions compares the first positions of two values of an axis. A 0 there specifies nothing.
func comparePositions(a, b string, positions int) Likeness {
	a = strings.TrimRight(a, "0")
	b = strings.TrimRight(b, "0")
	switch {
	case len(a) < positions || len(b) < positions:
		return Unstated
	case a[:positions] == b[:positions]:
		return Same
	}
	return Different
}

// compareDetails compares the anatomy of two codes, whatever their sides.
func compareDetails(a, b irma.Code) Likeness {
	onTheLeft := func(code irma.Code) irma.Code {
		return irma.Unknown.WithAxis(irma.Anatomy, code.WithSide(irma.Left).Axis(irma.Anatomy))
	}
	a = onTheLeft(a)
	b = onTheLeft(b)
	switch {
	case a == b:
		return Same
	case a.Conflicts(b):
		return Different
	}
	return Unstated
}

// compareSides compares the sides of two images of one body part.
func (r *Radiographs) compareSides(a, b *record.Instance) Likeness {
	sideOfA, aHasSides := r.sideOf(a)
	sideOfB, bHasSides := r.sideOf(b)
	switch {
	case !aHasSides && !bHasSides:
		return Same
	case sideOfA == irma.NoSide || sideOfB == irma.NoSide:
		return Unstated
	case sideOfA != sideOfB:
		return Different
	case doubtsItsSide(a) || doubtsItsSide(b):
		return Unstated
	}
	return Same
}

// doubtsItsSide tells that an image's tag names a side, but gives it no more than an even chance.
func doubtsItsSide(i *record.Instance) bool {
	code, _ := i.Tag()
	likely, _ := i.SureTag(math.Nextafter(evenChance, 1))
	return likely.Side() != code.Side()
}

// sideOf returns the side that an image shows, and whether its body part has a left and a right at all.
func (r *Radiographs) sideOf(i *record.Instance) (side irma.Side, hasSides bool) {
	code, _ := i.Tag()
	tagCanNameSide := code.WithSide(irma.Left).Side() != irma.NoSide
	if tagCanNameSide {
		return code.Side(), true
	}
	switch code.Axis(irma.Anatomy)[0] {
	case upperLimb, breast, lowerLimb:
		// The IRMA code has no sides for some terms, such as the kneecap. The header then gives the side.
		if i.Disputed() {
			return irma.NoSide, true
		}
		_, side := r.parts.Labeller.LabelAndSide(i.Header)
		return side, true
	}
	return irma.NoSide, false
}

package irma

import (
	"slices"
	"strings"
)

// overlaps are terms in different branches that can rightly name the same radiograph.
// A term stands for both of its sides, and for all below it.
var overlaps = [4][][2]string{
	Direction: {
		// Skull views have the beam from behind, or from the front.
		{"11", "42"}, {"11", "43"}, {"12", "4b"},
		// These are all called axial.
		{"3", "11f"}, {"3", "12f"}, {"3", "45"}, {"3", "46"},
		// A lateral view is named by its side, or by the direction of the beam.
		{"21", "23"}, {"21", "24"}, {"22", "23"}, {"22", "24"},
		// The anterior obliques are oblique views.
		{"41", "49"}, {"41", "4a"},
		// One plate may hold a frontal and a lateral view.
		{"5", "1"}, {"5", "2"},
	},
	Anatomy: {
		// The trunk takes in the chest, the abdomen and the pelvis.
		{"11", "5"}, {"11", "7"}, {"11", "8"},
		// The sinuses and the jaws take in other parts of the face.
		{"217", "212"}, {"217", "213"}, {"218", "214"}, {"218", "215"}, {"218", "216"},
		// Parts of the spine and the pelvis meet.
		{"31", "321"}, {"32", "331"}, {"33", "34"}, {"34", "35"}, {"34", "81"}, {"35", "81"},
		// A joint of the arm or the leg takes in the ends of the bones that form it.
		{"42", "413"}, {"42", "431"}, {"44", "432"}, {"44", "455"}, {"46", "453"}, {"46", "511"},
		{"92", "913"}, {"92", "917"}, {"92", "931"}, {"94", "932"}, {"94", "951"}, {"96", "952"}, {"96", "8"},
	},
}

// Compatible reports whether two codes can both be right about an axis. They can if one is more specific
// than the other, or if their terms overlap, as a wrist and the near end of a forearm do.
// The side of a body part is not compared (see Code.Side); the side of a view is.
func Compatible(a Axis, c, other Code) bool {
	x, y := c.Stated(a), other.Stated(a)
	if a == Anatomy {
		x, y = onEitherSide(x), onEitherSide(y)
	}
	if nested(x, y) {
		return true
	}
	return slices.ContainsFunc(overlaps[a], func(terms [2]string) bool {
		inOrder := within(x, terms[0]) && within(y, terms[1])
		swapped := within(x, terms[1]) && within(y, terms[0])
		return inOrder || swapped
	})
}

// within reports whether a value is a term, or lies below it.
func within(value, term string) bool { return strings.HasPrefix(value, term) }

// onEitherSide returns one spelling for both sides of a body part: the unsided term, or else the left one.
func onEitherSide(anatomy string) string {
	p, _, ok := pairOf(Anatomy, anatomy)
	switch {
	case !ok:
		return anatomy
	case p.either != "":
		return p.either
	}
	return p.left
}

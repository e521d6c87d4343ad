package irma

import (
	"slices"
	"strings"
)

// overlaps are terms in different branches that can rightly name the same radiograph.
// A term stands for both of its sides, and for all below it.
var overlaps = [4][][2]string{
	Direction: {
		{"11", "42"}, {"11", "43"}, {"12", "4b"}, // Skull views with the beam from behind, or from the front.
		{"3", "11f"}, {"3", "12f"}, {"3", "45"}, {"3", "46"}, // All called axial.
		{"21", "23"}, {"21", "24"}, {"22", "23"}, {"22", "24"},
		{"41", "49"}, {"41", "4a"},
		{"5", "1"}, {"5", "2"},
	},
	Anatomy: {
		{"217", "212"}, {"217", "213"}, {"218", "214"}, {"218", "215"}, {"218", "216"},
		{"31", "321"}, {"32", "331"}, {"33", "34"}, {"34", "35"}, {"34", "81"}, {"35", "81"},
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
	return nested(x, y) || slices.ContainsFunc(overlaps[a], func(o [2]string) bool {
		return within(x, o[0]) && within(y, o[1]) || within(x, o[1]) && within(y, o[0])
	})
}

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

package irma

import "strings"

// Side is a side of the patient, spelled as DICOM's laterality attributes spell it.
type Side string

// The sides.
const (
	NoSide Side = ""
	Left   Side = "L"
	Right  Side = "R"
)

// pair is a left term and its mirror image. They differ in their last position.
type pair struct {
	left, right string
	// either is the sibling that names the same thing without a side, if there is one.
	either string
}

// on returns the pair's term for Left or Right.
func (p pair) on(s Side) string {
	if s == Left {
		return p.left
	}
	return p.right
}

// parent returns the term above the pair: the positions that its two sides share.
func (p pair) parent() string { return p.left[:len(p.left)-1] }

// withSide returns a value with the pair's term for a side at its start. What follows the side means the same on both
// sides, and is kept.
func (p pair) withSide(value string, s Side) string {
	rest := value[min(len(value), len(p.left)):]
	return p.on(s) + rest
}

// pairs holds every term of the 2008 hierarchy that names a side, whether or not the crosswalk has words
// for it. Technique and biosystem have none.
var pairs = [4][]pair{
	Direction: {
		{left: "21", right: "22"}, {left: "4a", right: "49"},
		// Bending to one side, one side alone, and one side against the detector.
		{left: "11a", right: "11b"}, {left: "12a", right: "12b"},
		{left: "11g", right: "11h"}, {left: "12g", right: "12h"},
		{left: "312", right: "311"}, {left: "322", right: "321"}, {left: "4c2", right: "4c1"},
	},
	Anatomy: {
		// Each is the left term, the right term, and the term for either side.
		{"414", "415", "410"}, {"416", "417", "411"},
		{"421", "422", "420"},
		{"437", "438", "430"}, {"433", "434", "431"}, {"435", "436", "432"},
		{"441", "442", "440"},
		{"451", "452", "450"}, {"453", "454", ""}, {"455", "456", ""},
		{"462", "463", "460"}, {"464", "465", ""}, {"466", "467", "461"},
		{"515", "514", ""}, {"516", "517", "511"},
		{"62", "61", "60"},
		{"713", "711", ""}, {"723", "721", ""}, {"733", "731", ""}, {"74", "75", ""},
		{"914", "915", "910"}, {"918", "919", "916"}, {"91a", "91b", "913"},
		{"921", "922", "920"},
		{"933", "934", "931"}, {"935", "936", "932"},
		{"942", "943", "940"},
		{"953", "954", "951"}, {"955", "956", "952"},
		{"961", "962", "960"},
	},
}

// pairOf finds the pair to which a value belongs, and the side that it names.
func pairOf(a Axis, value string) (p pair, s Side, ok bool) {
	for _, p := range pairs[a] {
		switch {
		case strings.HasPrefix(value, p.left):
			return p, Left, true
		case strings.HasPrefix(value, p.right):
			return p, Right, true
		case p.either != "" && strings.HasPrefix(value, p.either):
			return p, NoSide, true
		}
	}
	return pair{}, NoSide, false
}

// Side returns the side of the body part that the anatomy names: Left for 414, NoSide for 411 or 41*.
func (c Code) Side() Side {
	_, s, _ := pairOf(Anatomy, c.Axis(Anatomy))
	return s
}

// WithoutSide returns the code with a wildcard from each position on that names left or right, in the
// anatomy and in the direction. A term that the 2008 hierarchy lacks might name a side, and is cut too.
func (c Code) WithoutSide() Code {
	for _, a := range []Axis{Direction, Anatomy} {
		value := builtin.trees[a].covered(c.Stated(a))
		p, side, _ := pairOf(a, value)
		if side != NoSide {
			value = p.parent()
		}
		c = c.WithAxis(a, value)
	}
	return c
}

// WithSide returns the code with the body part on the given side, where the anatomy can say so:
// 414, 415 and 410 all become 415 on the Right. 41* stays, since it may be a hand or a finger.
// With NoSide the anatomy loses its side. The direction is left as it is; see WithViewSide.
func (c Code) WithSide(s Side) Code {
	value := builtin.trees[Anatomy].covered(c.Stated(Anatomy))
	p, _, ok := pairOf(Anatomy, value)
	const pairAndZero = 3
	if !ok && builtin.trees[Anatomy].branches(value) == pairAndZero {
		// The term's only children may be 0, left and right, as for the wrist. Then nothing but the side was open.
		p, _, ok = pairOf(Anatomy, value+"0")
	}
	if !ok || (s != Left && s != Right) {
		return c.WithAxis(Anatomy, c.WithoutSide().Axis(Anatomy))
	}
	return c.WithAxis(Anatomy, p.withSide(value, s))
}

// WithViewSide returns the code with the side of its direction taken from a trusted view, and from nowhere
// else. Against the view 22*, both 211 and 221 become 221, 2** becomes 22*, 4a0 becomes 4**, and 230 stays.
func (c Code) WithViewSide(view Code) Code {
	value := builtin.trees[Direction].covered(c.Stated(Direction))
	unsided := c.WithoutSide().Stated(Direction)
	p, side, _ := pairOf(Direction, view.Axis(Direction))
	// The view's side applies only if the code's direction is of the same kind, such as lateral.
	if side == NoSide || unsided != p.parent() {
		return c.WithAxis(Direction, unsided)
	}
	return c.WithAxis(Direction, p.withSide(value, side))
}

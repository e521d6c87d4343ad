package witness

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"example.com/akin/features/irma"
)

// parts and views are the prefixes of the anatomy and the direction that make a subject.
// Model files and stored evidence depend on their order.
var (
	parts = [...]string{
		"1", "2",
		"31", "32", "33", "34", "35",
		"41", "42", "43", "44", "45", "46",
		"5", "6", "7", "8",
		"91", "92", "93", "94", "95", "96",
	}
	views = [...]string{"1", "2", "3", "4", "5"}
)

// A subject is a body part in a view. Its number is the part's times ViewCount, plus the view's.
const (
	PartCount    = len(parts)
	ViewCount    = len(views)
	SubjectCount = PartCount * ViewCount
)

// Weights has a probability or a likelihood for each subject.
type Weights [SubjectCount]float64

// Region returns the position of the anatomy that a body part shares with the others of its limb, or of the spine.
func Region(part int) byte { return parts[part][0] }

// filled returns the same weight for every subject.
func filled(weight float64) (w Weights) {
	for subject := range w {
		w[subject] = weight
	}
	return w
}

// uniform makes all subjects equally likely.
var uniform = filled(1 / float64(SubjectCount))

// ViewsOf returns the weights of one body part's views. They share the memory of w.
func (w *Weights) ViewsOf(part int) []float64 { return w[part*ViewCount : (part+1)*ViewCount] }

// Times returns the product of two sets of weights, scaled to sum to 1.
func (w *Weights) Times(other *Weights) (product Weights) {
	floats.MulTo(product[:], w[:], other[:])
	product.normalise()
	return product
}

func (w *Weights) normalise() {
	sum := floats.Sum(w[:])
	if sum > 0 {
		floats.Scale(1/sum, w[:])
	} else {
		*w = uniform
	}
}

// Blurred returns the probabilities with a share of each moved to the same view of the adjacent body parts.
// The parts of a limb, and those of the spine, are numbered in the order in which they adjoin.
func (w *Weights) Blurred(share float64) Weights {
	blurred := *w
	for part := 1; part < PartCount; part++ {
		if Region(part) != Region(part-1) {
			continue
		}
		for view := range ViewCount {
			flow := share / 2 * (w.ViewsOf(part)[view] - w.ViewsOf(part - 1)[view])
			blurred.ViewsOf(part)[view] -= flow
			blurred.ViewsOf(part - 1)[view] += flow
		}
	}
	return blurred
}

// ByPart returns the total weight of each body part.
func (w *Weights) ByPart() (sums [PartCount]float64) {
	for subject, weight := range w {
		sums[subject/ViewCount] += weight
	}
	return sums
}

// LikeliestPart returns the body part with the greatest total weight, and that weight.
func (w *Weights) LikeliestPart() (part int, weight float64) {
	sums := w.ByPart()
	part = floats.MaxIdx(sums[:])
	return part, sums[part]
}

// on returns the total weight of each term of the anatomy or the direction, in the order of [terms].
func (w *Weights) on(axis irma.Axis) []float64 {
	if axis == irma.Anatomy {
		sums := w.ByPart()
		return sums[:]
	}
	sums := make([]float64, ViewCount)
	for subject, weight := range w {
		sums[subject%ViewCount] += weight
	}
	return sums
}

// subjectAxes are the axes that make a subject.
var subjectAxes = [...]irma.Axis{irma.Anatomy, irma.Direction}

// terms returns the body parts or the views.
func terms(axis irma.Axis) []string {
	if axis == irma.Anatomy {
		return parts[:]
	}
	return views[:]
}

// fits reports whether a value of an axis lies within a term, or takes the term in.
// Trailing zeros only mean "not specified further".
func fits(value, term string) bool {
	value = strings.TrimRight(value, "0")
	return strings.HasPrefix(value, term) || strings.HasPrefix(term, value)
}

// allowed returns 1 for each term of an axis that one of the codes fits, and 0 for the others.
// It returns nil if the codes do not narrow the axis down.
func allowed(axis irma.Axis, codes ...irma.Code) []float64 {
	marks := make([]float64, len(terms(axis)))
	for _, code := range codes {
		value := code.Stated(axis)
		for n, term := range terms(axis) {
			if fits(value, term) {
				marks[n] = 1
			}
		}
	}
	if !slices.Contains(marks, 0) || !slices.Contains(marks, 1) {
		return nil
	}
	return marks
}

// combine returns the product of a weight for each body part and one for each view. Nil stands for all ones.
func combine(byPart, byView []float64) Weights {
	w := filled(1)
	for subject := range w {
		if byPart != nil {
			w[subject] *= byPart[subject/ViewCount]
		}
		if byView != nil {
			w[subject] *= byView[subject%ViewCount]
		}
	}
	return w
}

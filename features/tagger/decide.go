package tagger

import (
	"errors"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"example.com/akin/features/irma"
)

// A costTable holds the IRMA error of every sensible answer on one axis, against every class.
type costTable struct {
	// Answers are the classes' values and all their prefixes.
	Answers []string
	// Costs has a row for each class, with a column for each answer.
	Costs [][]float64
}

// wildcardCharge is added for each position that an answer leaves open. A * costs nothing against a
// true 0, so without it the faintest doubt would turn every 500 into 5**.
const wildcardCharge = 0.005

// newCostTable makes the table for one axis, with a class for each of the codes.
func newCostTable(h *irma.Hierarchy, a irma.Axis, codes []irma.Code) costTable {
	var t costTable
	for _, code := range codes {
		stated := code.Stated(a)
		for n := range len(stated) + 1 {
			t.Answers = append(t.Answers, irma.Unknown.WithAxis(a, stated[:n]).Axis(a))
		}
	}
	slices.Sort(t.Answers)
	t.Answers = slices.Compact(t.Answers)
	// Classes that agree on this axis share one row.
	rows := map[string][]float64{}
	for _, code := range codes {
		truth := code.Stated(a)
		if rows[truth] == nil {
			for _, answer := range t.Answers {
				rows[truth] = append(rows[truth], cost(h, a, truth, answer))
			}
		}
		t.Costs = append(t.Costs, rows[truth])
	}
	return t
}

// cost is the IRMA error of an answer against the stated positions of a class. To state more than
// the class does is to guess, and counts as wrong.
func cost(h *irma.Hierarchy, a irma.Axis, truth, answer string) float64 {
	known := len(truth)
	open := a.Len() - known
	charge := wildcardCharge * float64(strings.Count(answer[:known], "*"))

	// AxisError scores only the positions that the truth states. So the truth is filled up with zeros, and each guess
	// becomes a z, which differs from them.
	guesses := len(strings.TrimRight(answer[known:], "*"))
	truth += strings.Repeat("0", open)
	answer = answer[:known] + strings.Repeat("z", guesses) + strings.Repeat("*", open-guesses)

	axisError, err := h.AxisError(a, truth, answer)
	if err != nil {
		axisError = errorBeyondHierarchy(truth, answer)
	}
	return axisError + charge
}

// errorBeyondHierarchy estimates the error of an answer where the hierarchy lacks the true term. The technique 1111,
// which the built-in hierarchy has, stands in for the truth. It is scored against an answer that is right, wrong and
// open in the same positions as the real one.
func errorBeyondHierarchy(truth, answer string) float64 {
	standIn := []byte(answer)
	for i, position := range standIn {
		switch position {
		case irma.Wildcard:
			// An open position stays open.
		case truth[i]:
			standIn[i] = '1'
		default:
			standIn[i] = '2'
		}
	}
	padding := strings.Repeat("*", irma.Technique.Len()-len(truth))
	ones := strings.Repeat("1", len(truth))
	axisError, _ := irma.Builtin().AxisError(irma.Technique, ones+padding, string(standIn)+padding)
	return axisError
}

// best returns the answer of least expected error, given the probability of each class.
func (t *costTable) best(p []float64) string {
	expected := make([]float64, len(t.Answers))
	for class, share := range p {
		if share > negligible {
			floats.AddScaled(expected, share, t.Costs[class])
		}
	}
	return t.Answers[floats.MinIdx(expected)]
}

// check reports an error if a table that was read from a file has the wrong shape.
func (t *costTable) check(a irma.Axis, classes int) error {
	hasBadAnswer := slices.ContainsFunc(t.Answers, func(answer string) bool { return len(answer) != a.Len() })
	hasBadRow := slices.ContainsFunc(t.Costs, func(row []float64) bool { return len(row) != len(t.Answers) })
	if len(t.Answers) == 0 || len(t.Costs) != classes || hasBadAnswer || hasBadRow {
		return errors.New("the table of costs is broken")
	}
	return nil
}

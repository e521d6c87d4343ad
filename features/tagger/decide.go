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

func newCostTable(h *irma.Hierarchy, a irma.Axis, codes []irma.Code) costTable {
	var t costTable
	for _, code := range codes {
		for stated, n := code.Stated(a), 0; n <= len(stated); n++ {
			t.Answers = append(t.Answers, irma.Unknown.WithAxis(a, stated[:n]).Axis(a))
		}
	}
	slices.Sort(t.Answers)
	t.Answers = slices.Compact(t.Answers)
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
	known, open := len(truth), a.Len()-len(truth)
	charge := wildcardCharge * float64(strings.Count(answer[:known], "*"))
	guesses := len(strings.TrimRight(answer[known:], "*"))
	truth += strings.Repeat("0", open)
	answer = answer[:known] + strings.Repeat("z", guesses) + strings.Repeat("*", open-guesses)
	e, err := h.AxisError(a, truth, answer)
	if err != nil {
		// The hierarchy lacks the term. A value of ones stands in for it, with the same positions right, wrong and open.
		standIn := []byte(answer)
		for i, position := range standIn {
			if position != irma.Wildcard {
				standIn[i] = "21"[int(indicator(position == truth[i]))]
			}
		}
		e, _ = irma.Builtin().AxisError(irma.Technique, "1111"[:a.Len()]+"****"[a.Len():], string(standIn)+"****"[a.Len():])
	}
	return e + charge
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

func (t *costTable) check(a irma.Axis, classes int) error {
	if len(t.Answers) == 0 || len(t.Costs) != classes ||
		slices.ContainsFunc(t.Answers, func(answer string) bool { return len(answer) != a.Len() }) ||
		slices.ContainsFunc(t.Costs, func(row []float64) bool { return len(row) != len(t.Answers) }) {
		return errors.New("the table of costs is broken")
	}
	return nil
}

package irma

import (
	"errors"
	"fmt"
	"strings"
)

// ErrBeyondHierarchy says that a true code has a term whose branching the hierarchy does not hold.
var ErrBeyondHierarchy = errors.New("not in the hierarchy")

// Error returns ImageCLEF 2007's error count for one image: the mean of AxisError over the four axes,
// from 0 for the true code to 1 for a code that is wrong from the first position of every axis.
func (h *Hierarchy) Error(truth, predicted Code) (float64, error) {
	var sum float64
	for _, a := range Axes {
		e, err := h.AxisError(a, truth.Axis(a), predicted.Axis(a))
		if err != nil {
			return 0, fmt.Errorf("IRMA code %s: %w", truth, err)
		}
		sum += e
	}
	return sum / float64(len(Axes)), nil
}

// AxisError returns the error count on one axis, from 0 to 1.
//
// Position i weighs 1/(i·b), where b is the number of choices below the true prefix, so that an early or
// easy mistake costs most. A wrong position costs its weight and that of all that follow, a wildcard half as much.
// Only the positions that the truth states are scored; with none, or for clutter ("C…"), the error is 0.
func (h *Hierarchy) AxisError(a Axis, truth, predicted string) (float64, error) {
	if len(truth) != a.Len() || len(predicted) != a.Len() {
		return 0, fmt.Errorf("%s %q against %q: the axis has %d positions", a, predicted, truth, a.Len())
	}
	known := stated(truth)
	if known == "" || strings.HasPrefix(known, "C") {
		return 0, nil
	}
	if h.trees[a].covered(known) != known {
		if h == builtin {
			const advice = "correct the code, or pass the IRMA project's code file with --hierarchy FILE"
			return 0, fmt.Errorf("%s %s is %w that is built in; %s", a, truth, ErrBeyondHierarchy, advice)
		}
		const advice = "correct the code, or use a later file"
		return 0, fmt.Errorf("%s %s is %w given with --hierarchy; %s", a, truth, ErrBeyondHierarchy, advice)
	}
	var cost, total float64
	// These say that an earlier position was wrong, or was a wildcard. Either carries on to the end of the axis.
	var wrong, unsure bool
	for i := range len(known) {
		choices := h.trees[a].branches(known[:i])
		weight := 1 / float64((i+1)*choices)
		total += weight
		switch {
		case wrong:
			cost += weight
		case predicted[i] == known[i] && !unsure:
			// A right position costs nothing.
		case predicted[i] == Wildcard && known[i] == '0':
			// Nor does a wildcard where the truth specifies nothing further.
			unsure = true
		case predicted[i] == Wildcard || unsure:
			unsure = true
			cost += weight / 2
		default:
			wrong = true
			cost += weight
		}
	}
	return cost / total, nil
}

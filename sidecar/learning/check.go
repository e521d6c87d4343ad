package learning

import (
	"context"
	"fmt"
	"slices"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/store"
)

// What a model must reach on held-out patients. The labels that it is scored
// against are themselves wrong about one time in seven, so these are floors that
// catch a model which has learnt nothing, not measures of a good one.
const (
	mostOfBaseline = 0.7
	leastAgreement = 0.6
)

// check scores a candidate's held-out answers, and tells whether to promote it.
func (l *Learner) check(ctx context.Context, set trainingSet, answers []store.Judgement) (check store.Check, promote bool, err error) {
	var labels, codes []irma.Code
	for n, example := range set.examples {
		labels, codes = append(labels, example.Code), append(codes, answers[n].Code)
	}
	check = score(l.catalogue.Hierarchy, labels, codes)
	if !check.Passed {
		return check, false, nil
	}
	if l.catalogue.Config.Model != "" {
		check.Verdict = "not promoted, as the configuration pins a model file"
		return check, false, nil
	}
	check.Verdict = "promoted"
	present := l.catalogue.Model()
	if record, err := l.active(ctx); err != nil || present == nil || record == nil || record.Tainted { // a tainted one must go, even if it is better
		return check, true, err
	}

	// Both are scored on the same images, each by answers from before it had seen the patient.
	heldOut, err := l.catalogue.Store.Judgements(ctx, present.Name)
	if err != nil {
		return check, false, err
	}
	seen := map[string]bool{}
	for _, i := range set.records {
		if _, trained := heldOut[i.ID]; trained {
			seen[i.PatientKey()] = true
		}
	}
	var shared, ours, theirs []irma.Code
	for n, i := range set.records {
		if judgement, trained := heldOut[i.ID]; trained {
			theirs = append(theirs, judgement.Code)
		} else if i.Model() == present.Name && !seen[i.PatientKey()] {
			theirs = append(theirs, i.Tagging.PixelCode)
		} else {
			continue
		}
		shared, ours = append(shared, labels[n]), append(ours, codes[n])
	}
	ourError, theirError := meanError(l.catalogue.Hierarchy, shared, ours), meanError(l.catalogue.Hierarchy, shared, theirs)
	if ourError > theirError {
		check.Verdict = fmt.Sprintf("not promoted, as its error is %.1f per 1,000 where that of %s is %.1f", ourError, present.Name, theirError)
	}
	return check, ourError <= theirError, nil
}

func score(h *irma.Hierarchy, labels, answers []irma.Code) store.Check {
	constant := func(code irma.Code) float64 {
		return meanError(h, labels, slices.Repeat([]irma.Code{code}, len(labels)))
	}
	counts, commonest := map[irma.Code]int{}, irma.Unknown
	var answered, agreed int
	for n, label := range labels {
		if counts[label]++; counts[label] > counts[commonest] {
			commonest = label
		}
		if answers[n].IsUnknown() {
			continue
		}
		answered++
		if !slices.ContainsFunc(irma.Axes[:], func(axis irma.Axis) bool { return !irma.Compatible(axis, label, answers[n]) }) {
			agreed++
		}
	}
	check := store.Check{
		Error: meanError(h, labels, answers), Baseline: min(constant(irma.Unknown), constant(commonest)),
		Coverage: float64(answered) / float64(len(labels)), Agreement: float64(agreed) / float64(max(answered, 1)),
	}
	switch {
	case check.Error >= mostOfBaseline*check.Baseline:
		check.Verdict = fmt.Sprintf("not promoted, as its error of %.1f per 1,000 is too near the %.1f of an answer that ignores the pixels",
			check.Error, check.Baseline)
	case check.Agreement < leastAgreement:
		check.Verdict = fmt.Sprintf("not promoted, as only %.0f%% of its answers agree with the labels", 100*check.Agreement)
	default:
		check.Passed = true
	}
	return check
}

// meanError is the IRMA error per 1,000. A label beyond the hierarchy, which only a site's rule can give, costs nothing.
func meanError(h *irma.Hierarchy, labels, answers []irma.Code) float64 {
	var sum float64
	for n, label := range labels {
		if e, err := h.Error(label, answers[n]); err == nil {
			sum += e
		}
	}
	return 1000 * sum / float64(max(len(labels), 1))
}

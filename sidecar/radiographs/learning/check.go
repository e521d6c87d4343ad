package learning

import (
	"context"
	"fmt"
	"slices"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/features/witness"
	"example.com/akin/sidecar/record"
)

// A model must reach these figures on held-out patients. The labels that it is scored against are themselves wrong
// about one time in seven, so these are floors that catch a model which has learnt nothing, not marks of a good one.
const (
	// maxShareOfBaseline bounds its error, as a share of that of an answer which ignores the pixels.
	maxShareOfBaseline = 0.7
	minAgreement       = 0.6
)

// check scores a candidate's held-out answers, and tells whether to promote it.
func (l *Learner) check(ctx context.Context, c candidate) (check record.ModelCheck, promote bool, err error) {
	var labels, answers []irma.Code
	for _, n := range fitToCheck(c.set.examples, l.cfg.Learning.MinImages/2) {
		labels = append(labels, c.set.examples[n].Code)
		answers = append(answers, c.heldOut[n].Code)
	}
	check = score(l.radiographs.Hierarchy(), labels, answers)
	check.Summary = summarise(c, l.cfg.ReportThreshold)
	if !check.Passed {
		return check, false, nil
	}
	if l.Pinned() {
		check.Verdict = "not promoted, as the configuration pins a model file"
		return check, false, nil
	}

	check.Verdict = "promoted"
	active, err := l.active(ctx)
	if err != nil {
		return check, false, err
	}
	// A tainted model must go, even if it is the better one.
	present := l.radiographs.Model()
	if present == nil || active == nil || active.Tainted {
		return check, true, nil
	}

	// The comparison is of the pixels alone, against labels. It cannot show that a model weighs the header better, or
	// that it holds back a systematic error which those labels share.
	if !present.KnowsHeaders() || c.model.Objections() > present.Objections() {
		return check, true, nil
	}

	candidateError, presentError, err := l.compare(ctx, c, present.Name)
	if err != nil {
		return check, false, err
	}
	if candidateError > presentError {
		check.Verdict = fmt.Sprintf("not promoted, as its error is %.1f per 1,000 where that of %s is %.1f",
			candidateError, present.Name, presentError)
		return check, false, nil
	}
	return check, true, nil
}

// fitToCheck returns the indexes of the examples to score a model against. It leaves out the headers of a station that
// always names the same anatomy. That may be the device's default, and a good model would then seem to be wrong.
// If fewer than least examples would be left, it returns all.
func fitToCheck(examples []tagger.Example, least int) []int {
	// A station always names the same anatomy if it does so for this share of its images.
	const always = 0.95
	labelsOf := map[string][]irma.Code{}
	for _, e := range examples {
		if !e.Trusted {
			anatomy := irma.Unknown.WithAxis(irma.Anatomy, e.Code.Axis(irma.Anatomy))
			labelsOf[e.Testimony.Station] = append(labelsOf[e.Testimony.Station], anatomy)
		}
	}
	varies := map[string]bool{}
	for station, labels := range labelsOf {
		usual := commonest(labels)
		images := float64(len(labels))
		others := slices.DeleteFunc(labels, func(label irma.Code) bool { return label == usual })
		varies[station] = float64(len(others)) > (1-always)*images
	}

	var all, fit []int
	for n, e := range examples {
		all = append(all, n)
		if e.Trusted || varies[e.Testimony.Station] {
			fit = append(fit, n)
		}
	}
	if len(fit) < least {
		return all
	}
	return fit
}

// summarise says in plain words how good a candidate's tags are expected to be.
func summarise(c candidate, threshold float64) string {
	pixels := make([]witness.Pixels, len(c.heldOut))
	for n := range c.heldOut {
		pixels[n] = c.heldOut[n].Pixels()
	}
	accuracy := c.model.HeaderTrust().Accuracy(c.set.testimonies(), pixels, threshold)
	summary := fmt.Sprintf("Of 100 labelled images, the tag has the right body part for about %.0f, "+
		"the header alone for %.0f and the pixels alone for %.0f. About %.0f are sure enough for a report. "+
		"These are estimates, which cannot show a mistake that all the headers share.",
		100*accuracy.Together, 100*accuracy.Header, 100*accuracy.Pixels, 100*accuracy.Sure)
	if objections := c.model.Objections(); objections > 0 {
		summary += fmt.Sprintf(" For %d of the images, a person or a description names another body part than the "+
			"model has learnt from the headers, so images like those wait for review.", objections)
	}
	return summary
}

// compare scores a candidate and the present model on the same images, each by answers that it gave without having
// seen the patient.
func (l *Learner) compare(
	ctx context.Context,
	c candidate,
	present string,
) (candidateError, presentError float64, err error) {
	presentHeldOut, err := l.db.Judgements(ctx, present)
	if err != nil {
		return 0, 0, err
	}
	patientsSeen := map[string]bool{}
	for _, i := range c.set.images {
		if _, trainedOn := presentHeldOut[i.id]; trainedOn {
			patientsSeen[i.patientKey] = true
		}
	}

	var labels, candidateAnswers, presentAnswers []irma.Code
	for n, i := range c.set.images {
		judgement, trainedOn := presentHeldOut[i.id]
		switch {
		case trainedOn:
			presentAnswers = append(presentAnswers, judgement.Code)
		case i.taggedBy == present && !patientsSeen[i.patientKey]:
			presentAnswers = append(presentAnswers, i.pixelCode)
		default:
			continue
		}
		labels = append(labels, c.set.examples[n].Code)
		candidateAnswers = append(candidateAnswers, c.heldOut[n].Code)
	}
	hierarchy := l.radiographs.Hierarchy()
	return meanError(hierarchy, labels, candidateAnswers), meanError(hierarchy, labels, presentAnswers), nil
}

// score tells how well answers fit their labels, and whether that is well enough.
func score(hierarchy *irma.Hierarchy, labels, answers []irma.Code) record.ModelCheck {
	var answered, agreed int
	for n, answer := range answers {
		if answer.IsUnknown() {
			continue
		}
		answered++
		disagrees := func(axis irma.Axis) bool { return !irma.Compatible(axis, labels[n], answer) }
		if !slices.ContainsFunc(irma.Axes[:], disagrees) {
			agreed++
		}
	}
	errorOfAlways := func(code irma.Code) float64 {
		return meanError(hierarchy, labels, slices.Repeat([]irma.Code{code}, len(labels)))
	}
	check := record.ModelCheck{
		Error:     meanError(hierarchy, labels, answers),
		Baseline:  min(errorOfAlways(irma.Unknown), errorOfAlways(commonest(labels))),
		Coverage:  float64(answered) / float64(len(labels)),
		Agreement: float64(agreed) / float64(max(answered, 1)),
	}

	switch {
	case check.Error >= maxShareOfBaseline*check.Baseline:
		check.Verdict = fmt.Sprintf(
			"not promoted, as its error of %.1f per 1,000 is too near the %.1f of an answer that ignores the pixels",
			check.Error, check.Baseline)
	case check.Agreement < minAgreement:
		check.Verdict = fmt.Sprintf(
			"not promoted, as only %.0f%% of its answers agree with the labels",
			100*check.Agreement,
		)
	default:
		check.Passed = true
	}
	return check
}

func commonest(labels []irma.Code) irma.Code {
	counts := map[irma.Code]int{}
	best := irma.Unknown
	for _, label := range labels {
		counts[label]++
		if counts[label] > counts[best] {
			best = label
		}
	}
	return best
}

// meanError is the IRMA error per 1,000 images. A label that is not in the hierarchy, which only a site's rule can
// give, costs nothing.
func meanError(hierarchy *irma.Hierarchy, labels, answers []irma.Code) float64 {
	var sum float64
	for n, label := range labels {
		if cost, err := hierarchy.Error(label, answers[n]); err == nil {
			sum += cost
		}
	}
	return 1000 * sum / float64(max(len(labels), 1))
}

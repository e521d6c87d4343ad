package tagger

import "slices"

// wrongRates are the shares of headers, and of a person's labels, that have nothing to do with their
// image. Such a label is taken to have been drawn at random from all labels.
type wrongRates struct{ header, trusted float64 }

// usualWrongRates are what is assumed before the labels have been looked at.
var usualWrongRates = wrongRates{header: 0.1, trusted: 0.002}

// leastOverruledRate is the wrong rate from which labels may be overruled. A lower estimate may come from the model's
// own mistakes, so the labels are then taken as they are.
const leastOverruledRate = 0.04

// mayOverrule reports whether enough labels of l's kind, header or trusted, are wrong for the model to overrule any.
func (r wrongRates) mayOverrule(l label) bool { return r.of(l) >= leastOverruledRate }

// of returns the rate that applies to a label.
func (r wrongRates) of(l label) float64 {
	if l.trusted {
		return r.trusted
	}
	return r.header
}

// A wrongTally counts labels of one kind, and how many of them are expected to be wrong.
type wrongTally struct{ wrong, count float64 }

// rate estimates the share of wrong labels. While labels are few, it stays near the usual rate.
func (t wrongTally) rate(usual float64) float64 {
	const (
		// The usual rate weighs as much as this many labels.
		priorLabels = 20
		maxRate     = 0.4
	)
	return min((t.wrong+priorLabels*usual)/(t.count+priorLabels), maxRate)
}

// wrongTallies estimate wrongRates.
type wrongTallies struct{ header, trusted wrongTally }

// add counts a label that is wrong with the given probability.
func (t *wrongTallies) add(l label, wrong float64) {
	tally := &t.header
	if l.trusted {
		tally = &t.trusted
	}
	tally.wrong += wrong
	tally.count++
}

func (t *wrongTallies) rates() wrongRates {
	return wrongRates{
		header:  t.header.rate(usualWrongRates.header),
		trusted: t.trusted.rate(usualWrongRates.trusted),
	}
}

// A label is a sample's class, with what is needed to work out whether it is wrong.
type label struct {
	class int
	// trusted says that the label comes from a person, and not from a header.
	trusted bool
	// share is the share of all labels that are of this class.
	share float64
}

// wrongProbability returns the probability that the label was drawn at random, by Bayes's rule, given the held-out
// probability of each class.
func (l label) wrongProbability(p []float64, rates wrongRates) float64 {
	wrongRate := rates.of(l)
	likelihood := p[l.class]
	if likelihood == 0 {
		// No other group has this class, so it could not be predicted. The worse the best other class fits the image,
		// the more plausible the label is.
		likelihood = 2 * l.share * (1 - slices.Max(p))
	}
	random := wrongRate * l.share
	return random / (random + (1-wrongRate)*likelihood)
}

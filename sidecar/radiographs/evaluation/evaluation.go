// Package evaluation scores a tagger's answers against true codes, and shows the result as a web page.
//
// Two notions of "right" are kept apart. An answer is exact if it states all that the truth does.
// It is sound if it states no wrong position, which an answer full of wildcards can be too.
// Confidence is the probability of being sound.
package evaluation

import (
	"errors"
	"fmt"

	"example.com/akin/features/irma"
)

// Outcome is what a tagger said about an image that it was not trained on.
type Outcome struct {
	File          string
	Truth, Answer irma.Code
	// Confidence is the probability that the answer states no wrong position, and Axes the same for each axis.
	Confidence float64
	Axes       [4]float64
	// Similar holds the true codes of the image's nearest neighbours, nearest first.
	Similar []irma.Code
}

// Report is the result of Score. Shares run from 0 to 1.
type Report struct {
	// Images were scored. Unlabelled ones, whose truth states nothing, count in no other figure.
	Images     int `json:"images"`
	Unlabelled int `json:"unlabelled"`

	// ErrorSum is ImageCLEF's error count over all images, abstentions included.
	ErrorSum     float64 `json:"error_sum"`
	ErrorPer1000 float64 `json:"error_per_1000"`
	Exact        float64 `json:"exact_accuracy"`
	// Abstained is the share of answers that state nothing.
	Abstained float64      `json:"abstained"`
	Axes      [4]AxisScore `json:"axes"`

	// AtThreshold is what would be written as reports. Curve is the same for falling thresholds.
	AtThreshold Point       `json:"at_threshold"`
	Curve       []Point     `json:"curve"`
	Calibration Calibration `json:"calibration"`

	// Retrieval holds P@1, P@5 and P@10, as far as any outcome has that many neighbours.
	Retrieval []PrecisionAtK `json:"retrieval"`

	Confusions []Confusion `json:"confusions"`
	Mistakes   []Mistake   `json:"worst_mistakes"`
}

// AxisScore holds the figures of one axis, over the images whose truth states something on it.
type AxisScore struct {
	Axis         irma.Axis `json:"axis"`
	Images       int       `json:"images"`
	ErrorPer1000 float64   `json:"error_per_1000"`
	// Exact and Wrong are shares of the images. The remainder are answers that stop short at a wildcard.
	Exact float64 `json:"exact_accuracy"`
	Wrong float64 `json:"wrong"`
	// ECE is the expected calibration error of the axis's confidence.
	ECE float64 `json:"ece"`
}

// PrecisionAtK is the mean share of an image's K nearest neighbours that have its code.
// A neighbour that is missing counts as a miss.
type PrecisionAtK struct {
	K         int     `json:"k"`
	Precision float64 `json:"precision"`
}

// scored is an outcome with its cost, which is ImageCLEF's error count.
type scored struct {
	Outcome
	cost float64
}

// Score computes the report for some outcomes.
// An answer counts as reported if it states something and its confidence reaches the threshold.
func Score(outcomes []Outcome, h *irma.Hierarchy, threshold float64) (Report, error) {
	if !isProbability(threshold) {
		return Report{}, fmt.Errorf("the report threshold is %v, not from 0 to 1", threshold)
	}
	var r Report
	var all []scored
	var verdicts []verdict
	exact := 0
	for _, o := range outcomes {
		if o.Truth.IsUnknown() {
			continue
		}
		cost, err := o.errorCount(h)
		if err != nil {
			return Report{}, fmt.Errorf("scoring %s: %w", o.File, err)
		}
		all = append(all, scored{Outcome: o, cost: cost})
		r.ErrorSum += cost
		if o.Answer.Matches(o.Truth) {
			exact++
		}
		if !o.Answer.IsUnknown() {
			verdicts = append(verdicts, verdict{confidence: o.Confidence, sound: !o.Answer.Conflicts(o.Truth)})
		}
	}
	if len(all) == 0 {
		return Report{}, errors.New("there is nothing to score: no image has a known code")
	}
	r.Images = len(all)
	r.Unlabelled = len(outcomes) - len(all)
	r.ErrorPer1000 = 1000 * r.ErrorSum / float64(r.Images)
	r.Exact = share(exact, r.Images)
	r.Abstained = share(r.Images-len(verdicts), r.Images)
	for _, a := range irma.Axes {
		axisScore, err := scoreAxis(all, h, a)
		if err != nil {
			return Report{}, err
		}
		r.Axes[a] = axisScore
	}
	r.AtThreshold, r.Curve = coverage(verdicts, r.Images, threshold)
	r.Calibration = calibrate(verdicts)
	r.Retrieval = retrieval(all)
	r.Confusions = commonConfusions(all, h)
	r.Mistakes = worstMistakes(all, h)
	return r, nil
}

// errorCount checks the confidences of an outcome, and returns its ImageCLEF error count.
func (o Outcome) errorCount(h *irma.Hierarchy) (float64, error) {
	for _, p := range append(o.Axes[:], o.Confidence) {
		if !isProbability(p) {
			return 0, fmt.Errorf("a confidence is %v, not from 0 to 1", p)
		}
	}
	return h.Error(o.Truth, o.Answer)
}

// isProbability reports whether p is from 0 to 1, allowing for rounding in a sum of probabilities.
func isProbability(p float64) bool { return p >= 0 && p <= 1+1e-4 }

func scoreAxis(all []scored, h *irma.Hierarchy, a irma.Axis) (AxisScore, error) {
	var images, exact, wrong int
	var sum float64
	var verdicts []verdict
	for _, s := range all {
		truth := onlyAxis(a, s.Truth)
		answer := onlyAxis(a, s.Answer)
		if truth.IsUnknown() {
			continue
		}
		cost, err := h.AxisError(a, truth.Axis(a), answer.Axis(a))
		if err != nil {
			return AxisScore{}, err
		}
		images++
		sum += cost
		sound := !answer.Conflicts(truth)
		if !sound {
			wrong++
		} else if answer.Matches(truth) {
			exact++
		}
		if !answer.IsUnknown() {
			verdicts = append(verdicts, verdict{confidence: s.Axes[a], sound: sound})
		}
	}
	return AxisScore{
		Axis:         a,
		Images:       images,
		ErrorPer1000: 1000 * sum / float64(max(images, 1)),
		Exact:        share(exact, images),
		Wrong:        share(wrong, images),
		ECE:          calibrate(verdicts).ECE,
	}, nil
}

// retrieval returns the precision of the nearest 1, 5 and 10 neighbours.
func retrieval(all []scored) []PrecisionAtK {
	var figures []PrecisionAtK
	for _, k := range []int{1, 5, 10} {
		hits, longest := 0, 0
		for _, s := range all {
			longest = max(longest, len(s.Similar))
			for _, neighbour := range s.Similar[:min(k, len(s.Similar))] {
				if neighbour == s.Truth {
					hits++
				}
			}
		}
		// If no outcome has k neighbours, the figure would only reflect that the searches were too short.
		if longest >= k {
			figures = append(figures, PrecisionAtK{K: k, Precision: share(hits, k*len(all))})
		}
	}
	return figures
}

// share returns part/whole. It is 0 if the whole is, since JSON has no NaN.
func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

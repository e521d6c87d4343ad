package evaluation

import (
	"cmp"
	"math"
	"slices"
)

// verdict is the outcome of an answer that states something: its confidence, and whether no position of it is wrong.
type verdict struct {
	confidence float64
	sound      bool
}

// Point holds the coverage and the precision at one confidence threshold.
type Point struct {
	Threshold float64 `json:"threshold"`
	// Reported is a number of images, and Coverage their share of all.
	Reported int     `json:"reported"`
	Coverage float64 `json:"coverage"`
	// Precision is the share of the reported that state no wrong position, or 0 if none is reported.
	Precision float64 `json:"precision"`
}

// maxCurvePoints keeps a report small however many images there are.
const maxCurvePoints = 200

// coverage returns the point at a threshold, and the curve of points for falling thresholds.
// Answers of equal confidence are reported together or not at all, so the curve has no point between them.
func coverage(verdicts []verdict, images int, threshold float64) (atThreshold Point, curve []Point) {
	mostConfidentFirst := func(a, b verdict) int { return cmp.Compare(b.confidence, a.confidence) }
	verdicts = slices.SortedFunc(slices.Values(verdicts), mostConfidentFirst)
	answersPerPoint := (len(verdicts) + maxCurvePoints - 1) / maxCurvePoints
	nextPointAt := answersPerPoint
	sound := 0
	for i, v := range verdicts {
		if v.sound {
			sound++
		}
		reported := i + 1
		point := Point{
			Threshold: v.confidence,
			Reported:  reported,
			Coverage:  share(reported, images),
			Precision: share(sound, reported),
		}
		if v.confidence >= threshold {
			atThreshold = point
		}
		isLast := reported == len(verdicts)
		tiesWithNext := !isLast && verdicts[i+1].confidence == v.confidence
		if isLast || (reported >= nextPointAt && !tiesWithNext) {
			curve = append(curve, point)
			nextPointAt = reported + answersPerPoint
		}
	}
	atThreshold.Threshold = threshold
	return atThreshold, curve
}

// Calibration compares confidence with how often the answer was sound, over the answers that state something.
type Calibration struct {
	// ECE, the expected calibration error, is the gap between the two in each bin, weighted by the bin's size.
	ECE float64 `json:"ece"`
	// Bins are tenths of the range of confidence. Empty ones are left out.
	Bins []Bin `json:"bins"`
}

// Bin holds the answers with a confidence from Low to below High; the last one includes 1.
type Bin struct {
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
	Answers int     `json:"answers"`
	// Confidence is their mean, and Precision the share of them that state no wrong position.
	Confidence float64 `json:"confidence"`
	Precision  float64 `json:"precision"`
}

// calibrate sorts verdicts into bins by confidence, and compares each bin's mean confidence with its precision.
func calibrate(verdicts []verdict) Calibration {
	const bins = 10
	var sums [bins]struct {
		answers, sound int
		confidence     float64
	}
	for _, v := range verdicts {
		sum := &sums[min(int(v.confidence*bins), bins-1)]
		sum.answers++
		sum.confidence += v.confidence
		if v.sound {
			sum.sound++
		}
	}
	var c Calibration
	for i, sum := range sums {
		if sum.answers == 0 {
			continue
		}
		bin := Bin{
			Low:        share(i, bins),
			High:       share(i+1, bins),
			Answers:    sum.answers,
			Confidence: sum.confidence / float64(sum.answers),
			Precision:  share(sum.sound, sum.answers),
		}
		c.Bins = append(c.Bins, bin)
		c.ECE += share(bin.Answers, len(verdicts)) * math.Abs(bin.Confidence-bin.Precision)
	}
	return c
}

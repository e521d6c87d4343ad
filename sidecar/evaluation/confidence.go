package evaluation

import (
	"cmp"
	"math"
	"slices"
)

// verdict is an answer that states something: how sure it was, and whether all that it stated is right.
type verdict struct {
	confidence float64
	sound      bool
}

// Point tells what is reported at a threshold.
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

// coverage returns the point at a threshold, and the curve. A threshold cannot part equal confidences, so nor does the curve.
func coverage(verdicts []verdict, images int, threshold float64) (at Point, curve []Point) {
	verdicts = slices.SortedFunc(slices.Values(verdicts), func(a, b verdict) int { return cmp.Compare(b.confidence, a.confidence) })
	step := (len(verdicts) + maxCurvePoints - 1) / maxCurvePoints
	sound, next := 0, step
	for i, v := range verdicts {
		if v.sound {
			sound++
		}
		n := i + 1
		p := Point{v.confidence, n, share(n, images), share(sound, n)}
		if v.confidence >= threshold {
			at = p
		}
		if n == len(verdicts) || (n >= next && verdicts[n].confidence != v.confidence) {
			curve, next = append(curve, p), n+step
		}
	}
	at.Threshold = threshold
	return at, curve
}

// Calibration compares confidence with how often it was borne out, over the answers that state something.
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
		bin := Bin{share(i, bins), share(i+1, bins), sum.answers, sum.confidence / float64(sum.answers), share(sum.sound, sum.answers)}
		c.Bins = append(c.Bins, bin)
		c.ECE += share(bin.Answers, len(verdicts)) * math.Abs(bin.Confidence-bin.Precision)
	}
	return c
}

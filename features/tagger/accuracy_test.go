package tagger_test

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
)

func TestPaperMethodOnIRMA(t *testing.T) {
	examples, folds := irmaSet(t)
	s := score(examples, must(tagger.CrossValidate(t.Context(), examples, folds, tagger.Options{Method: tagger.MethodRelativeVector})))
	t.Logf("%+.3v", s)
	atMost(t, "error per 1,000", s.errorPer1000, 95)
	atLeast(t, "right among those reported", s.reportedRight, 0.95)
	atMost(t, "calibration error", s.calibration, 0.06)
}

func TestDefaultMethodOnIRMA(t *testing.T) {
	examples, folds := irmaSet(t)
	s := score(examples, must(tagger.CrossValidate(t.Context(), examples, folds, measured())))
	t.Logf("%+.3v", s)
	atMost(t, "error per 1,000", s.errorPer1000, 33)
	atLeast(t, "P@5", s.precisionAt5, 0.68)
	atLeast(t, "share reported", s.reported, 0.6)
	atLeast(t, "right among those reported", s.reportedRight, 0.95)
	atMost(t, "calibration error", s.calibration, 0.05)
}

func TestAnotherHospitalGetsTheRightRegionOrNone(t *testing.T) {
	examples, _ := irmaSet(t)
	parts, _, others := unifespSet(t)
	model := must(tagger.Train(t.Context(), examples, measured()))
	var given, right, refused float64
	for i, o := range must(tagger.Test(t.Context(), model, slices.Concat(parts, others), measured())) {
		switch region := o.Answer.Code.Axis(irma.Anatomy)[0]; {
		case i >= len(parts) && region == irma.Wildcard:
			refused++
		case i < len(parts) && region != irma.Wildcard:
			if given++; region == parts[i].Code.Axis(irma.Anatomy)[0] {
				right++
			}
		}
	}
	atLeast(t, "share given a region", given/float64(len(parts)), 0.4)
	atLeast(t, "right among those", right/given, 0.9)
	atLeast(t, "share of others given none", refused/float64(len(others)), 0.9)
}

// mislabelled returns the examples with another body part for 15% of them.
func mislabelled(truth []tagger.Example, seed uint64) []tagger.Example {
	headers, values := slices.Clone(truth), slices.Sorted(maps.Values(unifespAnatomy))
	r := rand.New(rand.NewPCG(seed, 1))
	for _, i := range r.Perm(len(headers))[:len(headers)*15/100] {
		for headers[i].Code == truth[i].Code {
			headers[i].Code = irma.Unknown.WithAxis(irma.Anatomy, values[r.IntN(len(values))])
		}
	}
	return headers
}

var draws = flag.Int("draws", 1, "how many times to draw the wrong headers")

func TestLearningFromHeadersOfWhich15PercentAreWrong(t *testing.T) {
	truth, folds, _ := unifespSet(t)
	if encoder := measured().Encoder; encoder != nil {
		for i, e := range truth {
			truth[i].Embedding = tagger.Embed(radiograph.NewView(must(e.Image())), encoder)
		}
	}
	var right, reported, reportedRight, wrong, flagged, found float64
	for seed := range uint64(*draws) {
		headers := mislabelled(truth, seed)
		s := score(truth, must(tagger.CrossValidate(t.Context(), headers, folds, measured())))
		t.Logf("draw %d: %+.3v", seed, s)
		right, reported, reportedRight = right+s.complete, reported+s.reported, reportedRight+s.reported*s.reportedRight
		for i, v := range must(tagger.Train(t.Context(), headers, measured())).HeldOut() {
			isWrong, isFlagged := count(headers[i].Code != truth[i].Code), count(v.Doubt[irma.Anatomy] >= tagger.DefaultAuditCut)
			wrong, flagged, found = wrong+isWrong, flagged+isFlagged, found+isWrong*isFlagged
		}
	}
	// The aims are 0.85 of body parts, and an audit with 0.7 recall at 0.8 precision. These limits
	// guard what is reached without an encoder, and allow for the chance in one draw of 87 wrong headers.
	atLeast(t, "body parts right", right/float64(*draws), 0.8)
	atLeast(t, "share reported", reported/float64(*draws), 0.4)
	atLeast(t, "right among those reported", reportedRight/reported, 0.95)
	atLeast(t, "the audit's recall", found/wrong, 0.65)
	atLeast(t, "the audit's precision", found/flagged, 0.72)
}

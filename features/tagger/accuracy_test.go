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
	opts := tagger.Options{Method: tagger.MethodRelativeVector}
	outcomes := must(tagger.CrossValidate(t.Context(), examples, folds, opts))
	s := score(examples, outcomes)
	t.Logf("%+.3v", s)
	atMost(t, "error per 1,000", s.errorPer1000, 95)
	atLeast(t, "right among those reported", s.reportedRight, 0.95)
	atMost(t, "calibration error", s.calibration, 0.06)
}

func TestDefaultMethodOnIRMA(t *testing.T) {
	examples, folds := irmaSet(t)
	outcomes := must(tagger.CrossValidate(t.Context(), examples, folds, measured()))
	s := score(examples, outcomes)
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
	outcomes := must(tagger.Test(t.Context(), model, slices.Concat(parts, others), measured()))
	regionOf := func(code irma.Code) byte { return code.Axis(irma.Anatomy)[0] }
	for i, o := range outcomes[:len(parts)] {
		region := regionOf(o.Answer.Code)
		if region == irma.Wildcard {
			continue
		}
		given++
		if region == regionOf(parts[i].Code) {
			right++
		}
	}
	for _, o := range outcomes[len(parts):] {
		if regionOf(o.Answer.Code) == irma.Wildcard {
			refused++
		}
	}
	atLeast(t, "share given a region", given/float64(len(parts)), 0.4)
	atLeast(t, "right among those", right/given, 0.9)
	atLeast(t, "share of others given none", refused/float64(len(others)), 0.9)
}

// mislabelled returns the examples with another body part for 15% of them.
func mislabelled(truth []tagger.Example, seed uint64) []tagger.Example {
	headers := slices.Clone(truth)
	values := slices.Sorted(maps.Values(unifespAnatomy))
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
	encoder := measured().Encoder
	if encoder != nil {
		for i, e := range truth {
			truth[i].Embedding = tagger.Embed(radiograph.NewView(must(e.Image())), encoder)
		}
	}
	// These sum shares of the answers over the draws.
	var right, reported, reportedRight float64
	// These count headers: the wrong ones, those that the audit flags, and those that are both.
	var wrong, flagged, found float64
	for seed := range uint64(*draws) {
		headers := mislabelled(truth, seed)
		outcomes := must(tagger.CrossValidate(t.Context(), headers, folds, measured()))
		s := score(truth, outcomes)
		t.Logf("draw %d: %+.3v", seed, s)
		right += s.complete
		reported += s.reported
		reportedRight += s.reported * s.reportedRight

		model := must(tagger.Train(t.Context(), headers, measured()))
		for i, v := range model.HeldOut() {
			isWrong := headers[i].Code != truth[i].Code
			isFlagged := v.Doubt[irma.Anatomy] >= tagger.DefaultAuditCut
			wrong += count(isWrong)
			flagged += count(isFlagged)
			found += count(isWrong && isFlagged)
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

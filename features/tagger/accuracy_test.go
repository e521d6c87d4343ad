package tagger_test

import (
	"testing"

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

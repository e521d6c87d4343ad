package cervigrams_test

import (
	"image"
	"strings"
	"testing"

	"example.com/akin/features/cervigram"
	cervix "example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/testrig/camera"
	"example.com/akin/sidecar/cervigrams"
)

func TestAProposalIsWeakAtAnotherStageAndAlwaysSaysToExamineTheCervix(t *testing.T) {
	pink, _ := cervix.New(1)
	for name, c := range map[string]struct {
		photograph image.Image
		stage      cervigram.Stage
		weak       bool
	}{
		"after acetic acid":     {photograph: pink, stage: cervigram.AceticAcid},
		"after saline":          {photograph: pink, stage: cervigram.Saline, weak: true},
		"the colours of iodine": {photograph: camera.Iodine(pink), weak: true},
	} {
		proposal, err := cervigrams.Propose(c.photograph, cervix.Size, c.stage, nil)
		if err != nil {
			t.Fatal(err)
		}
		if proposal.Weak != c.weak || !strings.Contains(proposal.Caution, "Examine the whole cervix") {
			t.Errorf("%s: weak is %v, with the caution %q", name, proposal.Weak, proposal.Caution)
		}
	}
}

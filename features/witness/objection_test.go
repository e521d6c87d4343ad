package witness_test

import (
	"slices"
	"testing"

	"example.com/akin/features/witness"
)

// trialsOf returns some images that are alike in their header, in a person's word and in what their pixels show.
func trialsOf(count int, filedAs, named, seen string) []witness.Trial {
	testimony := header(bodyPart(filedAs))
	testimony.Person = code("*-*-" + named)
	trial := witness.Trial{
		Hearing: new(witness.Trust).Hear(testimony),
		Pixels:  pixels("*-*-"+seen, 0.99).Probabilities(),
	}
	return slices.Repeat([]witness.Trial{trial}, count)
}

func TestAnErrorStaysSystematicOnceThePixelsHaveLearntThePeoplesWord(t *testing.T) {
	chests := trialsOf(50, "5", "*", "5")
	taughtHands := trialsOf(10, "5", "41", "41")
	if got := witness.Objections(slices.Concat(chests, taughtHands)); len(got) != len(taughtHands) {
		t.Errorf("where every hand is filed as a chest, %d of them object", len(got))
	}
	wellFiledHands := trialsOf(50, "41", "*", "41")
	if got := witness.Objections(slices.Concat(chests, taughtHands, wellFiledHands)); len(got) != 0 {
		t.Errorf("where most hands are well filed, %d object", len(got))
	}
}

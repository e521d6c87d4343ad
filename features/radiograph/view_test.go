package radiograph

import (
	"encoding/binary"
	"image"
	"os"
	"reflect"
	"testing"
)

// Stored signatures and models hold these numbers, so they may move only by rounding.
func TestSignatureAndCuesAreThoseOfVersion1(t *testing.T) {
	var want struct {
		Key    Key
		Detail [shapeLen / 2]byte
		Even   [EvenLen]int8
		Odd    [OddLen]int8
	}
	file, err := os.ReadFile("testdata/version1.bin")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := binary.Decode(file, binary.BigEndian, &want); err != nil {
		t.Fatal(err)
	}
	view := NewView(shadowgram(1002, 400).SubImage(image.Rect(0, 0, 400, 310)).(*image.Gray))
	signature, cues := view.Signature(), view.Cues()
	var key [1]uint32
	KeyDistances(&want.Key, []Key{signature.Key}, key[:])
	detail := signature.Distance(&Signature{Detail: want.Detail[:]})
	moved := squaredDistance(cues.Even, want.Even[:], 1) + squaredDistance(cues.Odd, want.Odd[:], 1)
	if key[0] > 2 || detail > 5e-4 || moved > 2e-4 {
		t.Errorf("the key moved by %d, the detail by %g, and the cues by %g", key[0], detail, moved)
	}
}

func TestAViewDependsNeitherOnEarlierImagesNorOnTheOrderOfCalls(t *testing.T) {
	big := shadowgram(1003, 400)
	img := big.SubImage(image.Rect(0, 0, 333, 210)).(*image.Gray)
	first := NewView(img)
	signature, cues := first.Signature(), first.Cues()
	for _, area := range []image.Rectangle{big.Rect, image.Rect(0, 0, 400, 60), image.Rect(0, 0, 70, 400)} {
		NewView(big.SubImage(area).(*image.Gray)).Cues()
		again := NewView(img)
		if !reflect.DeepEqual(again.Cues(), cues) || !reflect.DeepEqual(again.Signature(), signature) {
			t.Errorf("the numbers change after an image of %v", area.Size())
		}
	}
}

func BenchmarkSignatureAndCues(b *testing.B) {
	img := shadowgram(1, WorkingSide)
	for b.Loop() {
		view := NewView(img)
		view.Signature()
		view.Cues()
	}
}

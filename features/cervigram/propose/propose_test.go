package propose_test

import (
	"fmt"
	"image"
	"log"
	"math/rand/v2"
	"testing"

	"example.com/akin/features/cervigram/phantom"
	"example.com/akin/features/cervigram/propose"
)

func Example() {
	photo, truth := phantom.New(1)
	proposal, err := propose.Marking(photo)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("the os is within 20 pixels:", proposal.OS.Distance(*truth.OS) < 20)
	fmt.Println(proposal.Regions[0].Type)
	// Output:
	// the os is within 20 pixels: true
	// acetowhite
}

func TestAProposalIsValidWhateverTheImageShows(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 24 {
		w := propose.MinSide + rng.IntN(400)
		h := max(propose.MinSide, w/3+rng.IntN(2*w))
		img := image.NewRGBA(image.Rect(7, 9, 7+w, 9+h))
		// The pictures are black with, by turns, a red speck in a corner, noise, or nothing.
		hasSpeck, hasNoise := i%3 == 0, i%3 == 1
		for j := range img.Pix {
			x, y, isRed := j%img.Stride/4, j/img.Stride, j%4 == 0
			switch {
			case hasSpeck && x < 6 && y < 6 && isRed:
				img.Pix[j] = 255
			case hasNoise:
				img.Pix[j] = byte(rng.IntN(256))
			}
		}
		proposal, err := propose.Marking(img)
		if err == nil {
			err = proposal.Validate(img.Rect.Size())
		}
		if err != nil {
			t.Errorf("image %d, %v: %v", i, img.Rect.Size(), err)
		}
	}
}

func TestWhatCannotWorkIsRefused(t *testing.T) {
	for _, r := range []image.Rectangle{{}, image.Rect(0, 0, 20, 20), image.Rect(0, 0, 40, 700)} {
		if _, err := propose.Marking(image.NewGray(r)); err == nil {
			t.Errorf("got a proposal for %v", r)
		}
	}
	if _, err := propose.Fit(nil); err == nil {
		t.Error("fitted a model to nothing")
	}
	if new(propose.Model).UnmarshalBinary([]byte{1, 2, 3, 4}) == nil {
		t.Error("read parameters of the wrong length")
	}
}

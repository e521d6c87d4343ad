package propose_test

import (
	"testing"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/propose"
	"example.com/akin/features/encoder"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/annocerv"
)

// The built-in parameters were fitted to these photographs, so this shows only that they and the encoder's tokens still
// belong together. internal/bench/cervigram measures the quality.
func TestTheEncoderImprovesTheOutlines(t *testing.T) {
	e, err := encoder.Load(testrig.EncoderDir(t, encoder.WeightsFile, encoder.WeightsSHA256))
	if err != nil {
		t.Fatal(err)
	}
	photos, err := annocerv.Read(testrig.Data(t, "annocerv"))
	if err != nil {
		t.Fatal(err)
	}
	wrongPixels := func(p annocerv.Photo, e propose.Encoder) (wrong int) {
		img, err := p.Decode()
		if err != nil {
			t.Fatal(err)
		}
		proposal, err := propose.New(img, e)
		if err != nil {
			t.Fatal(err)
		}
		truth := cervigram.Mask(p.Size(), p.Marking().Regions...)
		for i, v := range cervigram.Mask(p.Size(), proposal.Regions...).Pix {
			if v != truth.Pix[i] {
				wrong++
			}
		}
		return wrong
	}
	var with, without int
	for _, p := range annocerv.OnePerPatient(annocerv.Recommended(photos))[:4] {
		with += wrongPixels(p, e)
		without += wrongPixels(p, nil)
	}
	if with >= without {
		t.Errorf("%d pixels are wrong with the encoder, and %d without it", with, without)
	}
}

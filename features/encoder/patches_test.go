package encoder

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestPatchTokensOfAColourImageAreThoseOfTheLiteralNetwork(t *testing.T) {
	ts := randomTensors()
	img := image.NewRGBA(image.Rect(0, 0, 61, 47))
	for i, v := range rings(61, 47).Pix {
		img.SetRGBA(i%61, i/61, color.RGBA{R: v, G: 255 - v, B: v / 2, A: 255})
	}
	got := ts.encoder(t).PatchTokens(img, tiny.squareGrid(), 1, 2)

	tokens := ts.tokenizeLiterally(splitChannels(img))
	want := make([][]float64, tiny.patches())
	for i := range 2 {
		ts.block(fmt.Sprintf("encoder.layer.%d.", i), tokens)
		for p := range want {
			want[p] = append(want[p], ts.norm("layernorm", tokens[1+p])...)
		}
	}
	for p := range want {
		d := floats.Distance(widen(got[p]), want[p], 2) / floats.Norm(want[p], 2)
		if !(d < 2e-3) {
			t.Errorf("the tokens of patch %d are %v apart", p, d)
		}
	}
}

func TestPatchesOfAWideGridComeInReadingOrder(t *testing.T) {
	e := randomTensors().encoder(t)
	grid := image.Pt(5, 2)
	img := image.NewRGBA(image.Rectangle{Max: grid.Mul(tiny.patch)})
	before := e.PatchTokens(img, grid, 1)
	img.Set(3*tiny.patch+1, tiny.patch+1, color.White)
	var changes []float64
	for p, token := range e.PatchTokens(img, grid, 1) {
		changes = append(changes, floats.Distance(widen(token), widen(before[p]), 2))
	}
	if most := slices.Index(changes, slices.Max(changes)); most != 8 {
		t.Errorf("a dot in the second row and fourth column changes patch %d most", most)
	}
}

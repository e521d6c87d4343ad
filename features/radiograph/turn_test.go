package radiograph_test

import (
	"image"
	"slices"
	"testing"

	"example.com/akin/features/radiograph"
	"example.com/akin/internal/phantom"
)

func TestATurnIsClockwiseAndCanBeUndone(t *testing.T) {
	img := &image.Gray{Pix: []uint8{1, 2, 3, 4, 5, 6}, Stride: 3, Rect: image.Rect(0, 0, 3, 2)}
	for turn, want := range map[radiograph.Turn][]uint8{
		radiograph.Upright:      {1, 2, 3, 4, 5, 6},
		radiograph.QuarterRight: {4, 1, 5, 2, 6, 3},
		radiograph.UpsideDown:   {6, 5, 4, 3, 2, 1},
		radiograph.QuarterLeft:  {3, 6, 2, 5, 1, 4},
	} {
		turned := turn.Apply(img)
		if !slices.Equal(turned.Pix, want) {
			t.Errorf("turned by %d: %v, want %v", turn, turned.Pix, want)
		}
		back := turn.Undo(turned)
		if !slices.Equal(back.Pix, img.Pix) || back.Rect != img.Rect {
			t.Errorf("turned by %d and back: %v", turn, back)
		}
	}
}

func TestImagesOfAnySizeCanBeCheckedForTurnsAndPatterns(t *testing.T) {
	for _, size := range []image.Point{{0, 0}, {1, 1}, {3, 512}, {512, 24}, {24, 24}, {24, 512}} {
		img := image.NewGray(image.Rectangle{Max: size})
		for i := range img.Pix {
			img.Pix[i] = uint8(i)
		}
		view := radiograph.NewView(radiograph.QuarterRight.Apply(img))
		view.IsTestPattern()
		view.MistakableTurns()
		itself := radiograph.NewExemplar(view.Cues().Even)
		view.Likeness([]radiograph.Turn{radiograph.QuarterLeft}, []radiograph.Exemplar{itself})
	}
}

func TestLikenessIsGreatestForTheTurnThatAnImageHas(t *testing.T) {
	turns := []radiograph.Turn{radiograph.Upright, radiograph.QuarterRight, radiograph.UpsideDown, radiograph.QuarterLeft}
	draw := func(seed uint64) *image.Gray { return radiograph.WorkingCopy(phantom.Draw(phantom.Kinds[0], seed)) }
	examples := []radiograph.Exemplar{
		radiograph.NewExemplar(radiograph.NewView(draw(1)).Cues().Even),
		radiograph.NewExemplar(radiograph.NewView(draw(2)).Cues().Even),
	}
	img := draw(3)
	for _, turn := range turns {
		likeness := radiograph.NewView(turn.Apply(img)).Likeness(turns, examples)
		for _, other := range turns {
			if other != turn && likeness[other] >= likeness[turn] {
				t.Errorf("turned by %d: the likenesses are %v", turn, likeness)
			}
		}
	}
}

package radiograph

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"
)

func TestWorkingCopyKeepsShapeAndNeverEnlarges(t *testing.T) {
	for from, want := range map[image.Point]image.Point{
		{3000, 2500}: {512, 427}, {100, 80}: {100, 80}, {1, 5000}: {1, 512}, {0, 7}: {},
	} {
		got := WorkingCopy(image.NewGray(image.Rectangle{Max: from})).Rect
		if got != (image.Rectangle{Max: want}) {
			t.Errorf("%v becomes %v, want %v", from, got, want)
		}
	}
}

func TestWorkingCopyIsTheSameForEveryImageType(t *testing.T) {
	src := ripples(2, 600, 200)
	// The image spans the whole range, so that stretching changes nothing.
	src.Pix[0], src.Pix[1] = 0, 255
	want := WorkingCopy(src)
	twelveBits := image.NewGray16(src.Rect)
	ycc := image.NewYCbCr(src.Rect, image.YCbCrSubsampleRatio420)
	for i, v := range src.Pix {
		twelveBits.SetGray16(i%600, i/600, color.Gray16{Y: 16 * uint16(v)})
	}
	copy(ycc.Y, src.Pix)
	images := []image.Image{twelveBits, ycc}
	moved := src.Rect.Add(image.Pt(-7, 9))
	for _, img := range []draw.Image{
		image.NewGray(moved), image.NewGray16(moved), image.NewRGBA(moved), image.NewNRGBA64(moved),
	} {
		draw.Draw(img, moved, src, image.Point{}, draw.Src)
		images = append(images, img)
	}
	for i, img := range images {
		if !slices.Equal(WorkingCopy(img).Pix, want.Pix) {
			t.Errorf("image %d, a %T, gives other pixels", i, img)
		}
	}
}

func BenchmarkWorkingCopy(b *testing.B) {
	img := ripples(1, 3000, 2500)
	for b.Loop() {
		WorkingCopy(img)
	}
}

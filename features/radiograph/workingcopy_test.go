package radiograph

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"testing"
)

func TestResizeAveragesExactAreas(t *testing.T) {
	for _, c := range [][4]int{{97, 61, 13, 17}, {5, 3, 16, 16}, {64, 64, 16, 8}, {1, 1, 4, 4}, {40, 9, 40, 9}} {
		src := ripples(1, c[0]+3, c[1]+2).SubImage(image.Rect(3, 2, c[0]+3, c[1]+2)).(*image.Gray)
		got := resize(src, c[2], c[3])
		for i, v := range got.Pix {
			// Enlarged to a common multiple, a cell is a whole block of pixels.
			sum := 0
			for y := range c[1] {
				for x := range c[0] {
					sum += int(src.GrayAt(3+(i%c[2]*c[0]+x)/c[2], 2+(i/c[2]*c[1]+y)/c[3]).Y)
				}
			}
			if want := float64(sum) / float64(c[0]*c[1]); math.Abs(float64(v)-want) > 0.501 {
				t.Fatalf("%v: pixel %d is %d, want %.2f", c, i, v, want)
			}
		}
	}
}

func TestWorkingCopyKeepsShapeAndNeverEnlarges(t *testing.T) {
	for from, want := range map[image.Point]image.Point{
		{3000, 2500}: {512, 427}, {100, 80}: {100, 80}, {1, 5000}: {1, 512}, {0, 7}: {},
	} {
		if got := WorkingCopy(image.NewGray(image.Rectangle{Max: from})).Rect; got != (image.Rectangle{Max: want}) {
			t.Errorf("%v becomes %v, want %v", from, got, want)
		}
	}
}

func TestWorkingCopyIsTheSameForEveryImageType(t *testing.T) {
	src := ripples(2, 600, 200)
	src.Pix[0], src.Pix[1] = 0, 255
	want := WorkingCopy(src)
	twelveBits, ycc := image.NewGray16(src.Rect), image.NewYCbCr(src.Rect, image.YCbCrSubsampleRatio420)
	for i, v := range src.Pix {
		twelveBits.SetGray16(i%600, i/600, color.Gray16{Y: 16 * uint16(v)})
	}
	copy(ycc.Y, src.Pix)
	images := []image.Image{twelveBits, ycc}
	moved := src.Rect.Add(image.Pt(-7, 9))
	for _, img := range []draw.Image{image.NewGray(moved), image.NewGray16(moved), image.NewRGBA(moved), image.NewNRGBA64(moved)} {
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

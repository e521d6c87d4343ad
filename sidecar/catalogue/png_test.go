package catalogue

import (
	"bytes"
	"image"
	"image/png"
	"math/rand/v2"
	"testing"
)

func TestGreyPNGLosesNoPixel(t *testing.T) {
	whole := image.NewGray(image.Rect(0, 0, 512, 300))
	_, _ = rand.NewChaCha8([32]byte{}).Read(whole.Pix)
	parts := []image.Rectangle{
		whole.Rect,
		image.Rect(0, 0, 1, 1),
		image.Rect(7, 9, 8, 200),
		image.Rect(500, 290, 512, 300),
	}
	for _, part := range parts {
		file, err := encodePNG(whole.SubImage(part))
		if err != nil {
			t.Fatal(err)
		}
		back, err := png.Decode(bytes.NewReader(file))
		if err != nil || back.Bounds().Size() != part.Size() {
			t.Fatalf("%v: %v", part, err)
		}
		for i, v := range back.(*image.Gray).Pix {
			x, y := part.Min.X+i%part.Dx(), part.Min.Y+i/part.Dx()
			if v != whole.GrayAt(x, y).Y {
				t.Fatalf("%v: pixel (%d, %d) changed", part, x, y)
			}
		}
	}
}

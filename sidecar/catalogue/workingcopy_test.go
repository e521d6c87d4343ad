package catalogue

import (
	"image"
	"slices"
	"testing"
)

func TestAThumbnailKeepsAThinLineWhereverItLies(t *testing.T) {
	for _, maxSide := range []int{16, 128, 320} {
		for row := 100; row < 132; row++ {
			picture := image.NewGray(image.Rect(0, 0, 512, 256))
			copy(picture.Pix[row*picture.Stride:], slices.Repeat([]byte{255}, 512))

			small := shrink(picture, maxSide).(*image.Gray)
			if want := image.Pt(maxSide, maxSide/2); small.Rect.Size() != want {
				t.Fatalf("got a size of %v, want %v", small.Rect.Size(), want)
			}
			if slices.Max(small.Pix) == 0 {
				t.Errorf("a line in row %d is lost at a side of %d", row, maxSide)
			}
		}
	}
}

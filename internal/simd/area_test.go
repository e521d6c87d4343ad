package simd

import (
	"bytes"
	"image"
	"testing"
)

func TestResizeAveragesExactAreas(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		for _, c := range [][4]int{{97, 61, 13, 17}, {5, 3, 16, 16}, {64, 64, 16, 8}, {1, 1, 4, 4}, {40, 9, 40, 9}, {127, 7, 50, 3}, {3, 1601, 2, 2}} {
			frame := image.NewGray(image.Rect(0, 0, c[0]+3, c[1]+2))
			randomBytes(byte(c[0]), frame.Pix)
			for i := range frame.Pix[:len(frame.Pix)/2] { // as sums of white are the first to overflow
				frame.Pix[i] |= 0xf0
			}
			src := frame.SubImage(image.Rect(3, 2, c[0]+3, c[1]+2)).(*image.Gray)
			for i, v := range RowsOf(src).Resize(c[2], c[3]).Pix {
				// Enlarged to a common multiple, a cell is a whole block of pixels.
				sum := 0
				for y := range c[1] {
					for x := range c[0] {
						sum += int(src.GrayAt(3+(i%c[2]*c[0]+x)/c[2], 2+(i/c[2]*c[1]+y)/c[3]).Y)
					}
				}
				want := float64(sum) / float64(c[0]*c[1])
				if !within(float32(v), want, 0.501) {
					t.Fatalf("%v: pixel %d is %d, want %.2f", c, i, v, want)
				}
			}
		}
	})
}

// A working copy's digest is stored, so no processor may differ by a bit.
func TestShrinkReadsEachRowOnceAndIsTheSameOnEveryPath(t *testing.T) {
	noise := make([]byte, 1<<17)
	randomBytes(9, noise)
	for _, size := range []image.Point{{3001, 777}, {300, 65535}, {65535, 300}} {
		var want []byte
		onEachPath(t, func(t *testing.T) {
			read := 0
			got := Rows{size, func(y int, sums []uint16) {
				read++
				if y != read-1 {
					t.Fatalf("row %d is read in place of %d", y, read-1)
				}
				addBytes(sums, noise[y:][:size.X])
			}}.Shrink(512)
			if want == nil {
				want = got.Pix
			}
			mean := got.Pix[len(got.Pix)-1]
			if read != size.Y || !bytes.Equal(got.Pix, want) || mean < 80 || mean > 175 {
				t.Errorf("%v: read %d rows; the last mean is %d", size, read, mean)
			}
		})
	}
}

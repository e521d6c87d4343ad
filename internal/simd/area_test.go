package simd

import (
	"bytes"
	"image"
	"testing"
)

func TestResizeAveragesExactAreas(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		for _, c := range []struct{ srcW, srcH, w, h int }{
			{97, 61, 13, 17},
			{5, 3, 16, 16},
			{64, 64, 16, 8},
			{1, 1, 4, 4},
			{40, 9, 40, 9},
			{127, 7, 50, 3},
			{3, 1601, 2, 2},
		} {
			frame := image.NewGray(image.Rect(0, 0, c.srcW+3, c.srcH+2))
			randomBytes(byte(c.srcW), frame.Pix)
			// Half of the image is nearly white, as sums of white are the first to overflow.
			for i := range frame.Pix[:len(frame.Pix)/2] {
				frame.Pix[i] |= 0xf0
			}
			src := frame.SubImage(image.Rect(3, 2, c.srcW+3, c.srcH+2)).(*image.Gray)
			for i, v := range RowsOf(src).Resize(c.w, c.h).Pix {
				// If the source is enlarged w×h times, a cell is a whole block of srcW×srcH pixels.
				left := i % c.w * c.srcW
				top := i / c.w * c.srcH
				sum := 0
				for y := range c.srcH {
					for x := range c.srcW {
						sum += int(src.GrayAt(3+(left+x)/c.w, 2+(top+y)/c.h).Y)
					}
				}
				want := float64(sum) / float64(c.srcW*c.srcH)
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
			add := func(y int, sums []uint16) {
				if y != read {
					t.Fatalf("row %d is read in place of %d", y, read)
				}
				read++
				addBytes(sums, noise[y:][:size.X])
			}
			got := Rows{Size: size, Add: add}.Shrink(512)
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

package radiograph

import (
	"image"
	"image/draw"
	"math"
	"slices"
	"testing"
)

// squaredDistance compares a with b times sign, in units of a shape vector's squared length.
func squaredDistance(a, b []int8, sign int) (sum float64) {
	for i := range a {
		d := float64(int(a[i])-sign*int(b[i])) / CueScale
		sum += d * d
	}
	return sum
}

func TestMirrorKeepsTheEvenCuesAndNegatesTheOdd(t *testing.T) {
	img := shadowgram(1001, 256)
	before := NewView(img).Cues()
	for row := range slices.Chunk(img.Pix, img.Stride) {
		slices.Reverse(row)
	}
	after := NewView(img).Cues()
	even := squaredDistance(before.Even, after.Even, 1)
	odd := squaredDistance(before.Odd, after.Odd, -1)
	unmirrored := squaredDistance(before.Odd, after.Odd, 1)
	if len(before.Even) != EvenLen || len(before.Odd) != OddLen {
		t.Errorf("there are %d even cues and %d odd ones", len(before.Even), len(before.Odd))
	}
	if even > 0.01 || odd > 0.01 || unmirrored < 0.5 {
		t.Errorf("the even cues moved by %.3f, the negated odd ones by %.3f, and the odd ones by %.3f",
			even, odd, unmirrored)
	}
}

func TestBordersAndMarkersAreLeftOutOfTheField(t *testing.T) {
	for _, grey := range []uint8{0, 90, 255} {
		plate := image.NewGray(image.Rect(0, 0, 512, 512))
		copy(plate.Pix, slices.Repeat([]uint8{grey}, len(plate.Pix)))
		for y := 60; y < 380; y++ {
			for x := 200; x < 440; x++ {
				plate.Pix[y*512+x] = uint8(128 + 60*math.Sin(float64(x+y)/15))
			}
		}
		marker := image.Rect(30, 450, 44, 464)
		draw.Draw(plate, marker, image.White, image.Point{}, draw.Src)
		size := NewView(plate).Field().Rect.Size()
		if math.Abs(float64(size.X-240)) > 8 || math.Abs(float64(size.Y-320)) > 8 {
			t.Errorf("on grey %d the field is %v, want 240×320", grey, size)
		}
	}
}

func TestThinBrightStrokesAreErasedAndAnatomyIsNot(t *testing.T) {
	clean := ripples(1, 400, 400)
	// The marker is a letter L.
	marked := ripples(1, 400, 400)
	draw.Draw(marked, image.Rect(50, 50, 54, 80), image.White, image.Point{}, draw.Src)
	draw.Draw(marked, image.Rect(50, 76, 70, 80), image.White, image.Point{}, draw.Src)
	marked = withoutLettering(marked)
	changed := 0
	for i, v := range marked.Pix {
		if max(v, clean.Pix[i])-min(v, clean.Pix[i]) > 10 {
			changed++
		}
	}
	// Only the corner of the L is thin in neither direction.
	if changed > 16 {
		t.Errorf("%d pixels differ from the unmarked image", changed)
	}
}

func TestOddShapesAreDescribedWithoutPanic(t *testing.T) {
	big := shadowgram(1, 600)
	for _, area := range []image.Rectangle{
		{},
		image.Rect(5, 5, 6, 6),
		image.Rect(0, 7, 600, 9),
		image.Rect(300, 0, 303, 600),
		image.Rect(1, 2, 600, 600),
	} {
		img := big.SubImage(area).(*image.Gray)
		s := NewView(img).Signature()
		if len(s.Detail) != shapeLen/2 || s.Distance(&s) != 0 {
			t.Errorf("%v has a Detail of %d bytes", area, len(s.Detail))
		}
		blank := NewView(img).Cues().Blank
		tooThin := min(area.Dx(), area.Dy()) < 10
		if blank != tooThin {
			t.Errorf("%v: Blank is %v", area, blank)
		}
	}
}

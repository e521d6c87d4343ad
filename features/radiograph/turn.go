package radiograph

import (
	"image"
	"slices"

	"example.com/akin/internal/simd"
)

// A Turn is the angle in degrees by which an image is turned clockwise from upright: 0, 90, 180 or 270.
type Turn int

// The four turns.
const (
	Upright      Turn = 0
	QuarterRight Turn = 90
	UpsideDown   Turn = 180
	QuarterLeft  Turn = 270
)

func (t Turn) isSideways() bool { return t == QuarterRight || t == QuarterLeft }

// Apply returns the image turned clockwise by t. For Upright, that is img itself.
func (t Turn) Apply(img *image.Gray) *image.Gray {
	width, height := img.Rect.Dx(), img.Rect.Dy()
	sideways := image.Rect(0, 0, height, width)

	// The first pixel goes to the offset origin. A step right in img is a step of across, and a step down one of down.
	var out *image.Gray
	var origin, across, down int
	switch t {
	case QuarterRight:
		out = image.NewGray(sideways)
		origin, across, down = height-1, height, -1
	case UpsideDown:
		out = image.NewGray(image.Rect(0, 0, width, height))
		origin, across, down = width*height-1, -1, -width
	case QuarterLeft:
		out = image.NewGray(sideways)
		origin, across, down = (width-1)*height, -height, 1
	default:
		return img
	}
	for y := range height {
		to := origin + y*down
		for _, grey := range img.Pix[y*img.Stride:][:width] {
			out.Pix[to] = grey
			to += across
		}
	}
	return out
}

// Undo returns the upright image, given one that is turned by t.
func (t Turn) Undo(img *image.Gray) *image.Gray {
	const fullTurn = 360
	return (fullTurn - t).Apply(img)
}

// MistakableTurns returns the turns with which the image could pass for upright. That is so if turning it back leaves
// it much like itself or its mirror image, as with the shaft of a bone or a skull seen from the side.
// It compares thumbnails, and costs a small part of what Cues does.
func (v *View) MistakableTurns() (turns []Turn) {
	const (
		thumbnailSide = 8
		// leastCorrelation is that from which two thumbnails count as alike.
		leastCorrelation = 0.7
		// A field whose sides differ by more than this factor has another shape when it lies on its side.
		nearlySquare = 1.42
	)
	f := v.field()
	isOblong := max(f.aspect(), 1/f.aspect()) > nearlySquare
	thumbnail := simd.RowsOf(f.pixels).Resize(thumbnailSide, thumbnailSide)
	for _, t := range []Turn{QuarterRight, UpsideDown, QuarterLeft} {
		if t.isSideways() && isOblong {
			continue
		}
		turnedBack := t.Undo(thumbnail)
		withItself := correlation(thumbnail, turnedBack)
		withMirrorImage := correlation(thumbnail, mirrorImage(turnedBack))
		if max(withItself, withMirrorImage) > leastCorrelation {
			turns = append(turns, t)
		}
	}
	return turns
}

// Mirrored returns a View of the image with left and right exchanged.
func (v *View) Mirrored() *View { return NewView(mirrorImage(WorkingCopy(v.img))) }

// mirrorImage returns a copy of a working copy with left and right exchanged.
func mirrorImage(img *image.Gray) *image.Gray {
	out := &image.Gray{Pix: slices.Clone(img.Pix), Stride: img.Stride, Rect: img.Rect}
	for row := range slices.Chunk(out.Pix, out.Stride) {
		slices.Reverse(row)
	}
	return out
}

// correlation returns Pearson's correlation of an image with another that has the same pixels in another order.
// It is 1 if they are flat.
func correlation(img, reordered *image.Gray) float64 {
	var sum, squares, products float64
	for i, grey := range img.Pix {
		sum += float64(grey)
		squares += float64(grey) * float64(grey)
		products += float64(grey) * float64(reordered.Pix[i])
	}
	ofMean := sum * sum / float64(len(img.Pix))
	if squares <= ofMean {
		return 1
	}
	return (products - ofMean) / (squares - ofMean)
}

package phantom

import "image"

// Grades is the number of grades that [DrawGraded] can draw.
const Grades = 5

// DrawGraded is like [Draw], with a made-up finding: a small patch of stripes, which are stronger for each grade from 0.
// It is plain to see, but changes the overall look less than the seed does.
func DrawGraded(kind Kind, seed uint64, grade int) *image.Gray {
	const (
		patchSide      = 40
		stripeWidth    = 4
		levelsPerGrade = 5
	)
	img := Draw(kind, seed)
	corner := img.Rect.Size().Div(2).Sub(image.Pt(patchSide/2, 3*patchSide))
	for y := corner.Y; y < corner.Y+patchSide; y++ {
		for x := corner.X; x < corner.X+patchSide; x++ {
			if (x+y)/stripeWidth%2 == 0 {
				grey := &img.Pix[img.PixOffset(x, y)]
				*grey = uint8(max(0, int(*grey)-levelsPerGrade*grade))
			}
		}
	}
	return img
}

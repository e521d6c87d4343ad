package cervigram

import (
	"errors"
	"fmt"
	"image"
	"math"

	"example.com/akin/features/cervigram/internal/plane"
)

// ErrNotCervix is wrapped by every error of CheckPhotograph.
var ErrNotCervix = errors.New("not a photograph of a cervix")

// LooksLikeCervix reports whether CheckPhotograph finds nothing against an image.
func LooksLikeCervix(img image.Image) bool { return CheckPhotograph(img) == nil }

// CheckPhotograph says why an image is not a white-light close-up of wet, pink
// mucosa. It is a second guard behind rules on the header, not a classifier:
// other mucosa may pass, and a cervix under iodine, a green filter or a polariser
// may not, so do not apply it where a person has said what the image shows.
func CheckPhotograph(img image.Image) error {
	const (
		leastSide = 96
		maxAspect = 3
	)
	size := img.Bounds().Size()
	short, long := min(size.X, size.Y), max(size.X, size.Y)
	if short < leastSide || long > maxAspect*short {
		return fmt.Errorf("%w: at %d×%d it is too small or too narrow", ErrNotCervix, size.X, size.Y)
	}
	t := measureTissue(plane.Analyse(img))
	// Each limit leaves a margin beyond the extreme of the AnnoCerv photographs.
	for _, rule := range []struct {
		broken bool
		why    string
	}{
		{t.pinkMiddle < 0.5, "its middle is not pink"},
		{t.pinkLit < 0.5, "much of it is not pink"},
		{t.hue > 36, "it has the yellower hue of skin"},
		{t.flat > 0.25, "it has the flat areas of a drawing or a screen"},
		{t.grain > 1.5, "it is too rough"},
		{t.redSpread < 0.15, "its colour is too even"},
		{t.glints < 1e-4, "it lacks the glints of a wet surface"},
	} {
		if rule.broken {
			return fmt.Errorf("%w: %s", ErrNotCervix, rule.why)
		}
	}
	return nil
}

// tissue is what CheckPhotograph measures. A value is of the middle of the image, unless its comment says otherwise.
type tissue struct {
	// pinkMiddle is the share that is pink.
	pinkMiddle float32
	// pinkLit is the share that is pink, of all the image's pixels that are not dark.
	pinkLit float32
	// flat is the share whose neighbours are exactly alike, of all the image's pixels that are not dark.
	flat float32
	// hue is the median hue, in degrees from a* towards b*.
	hue float32
	// grain is the median size of the finest detail in L*.
	grain float32
	// redSpread is the range of a* over lightness, from the 10th to the 98th centile.
	redSpread float32
	// glints is the share in small spots that are lighter and paler than their surroundings.
	glints float32
}

func measureTissue(p plane.Photo) tissue {
	l, a, b := p.L.Pix, p.A.Pix, p.B.Pix
	hue := p.L.Map(func(i int) float32 {
		return float32(math.Atan2(float64(b[i]), float64(a[i])) * 180 / math.Pi)
	})
	detail := p.L.Minus(p.L.Blur(1))
	grain := detail.Map(func(i int) float32 { return max(detail.Pix[i], -detail.Pix[i]) })
	// Shading scales a* with L* + 16, so this redness does not depend on it.
	redness := p.L.Map(func(i int) float32 { return a[i] / (l[i] + 16) })

	const surroundRadius = 6
	surroundL := p.L.Blur(surroundRadius)
	surroundA := p.A.Blur(surroundRadius)

	isPink := func(i int) bool { return a[i] > 8 && hue.Pix[i] > -35 && hue.Pix[i] < 45 }
	isFlat := func(i int) bool { return grain.Pix[i] < 1e-4 }
	isGlint := func(i int) bool { return l[i] > surroundL.Pix[i]+9 && a[i] < 0.7*surroundA.Pix[i] }

	const darkest = 20 // in L*
	litMask := p.L.Map(func(i int) float32 { return plane.Flag(l[i] > darkest) })
	lit := litMask.Where(p.L.Bounds())
	middle := p.L.In(p.L.Middle())
	reds := redness.Quantiles(middle, 0.1, 0.98)
	return tissue{
		pinkMiddle: shareOf(middle, isPink),
		pinkLit:    shareOf(lit, isPink),
		flat:       shareOf(lit, isFlat),
		hue:        hue.Median(middle),
		grain:      grain.Median(middle),
		redSpread:  reds[1] - reds[0],
		glints:     shareOf(middle, isGlint),
	}
}

// shareOf returns the share of the listed pixels that pass a test, or 0 if there are none.
func shareOf(pixels []int, test func(i int) bool) float32 {
	var passed float32
	for _, i := range pixels {
		passed += plane.Flag(test(i))
	}
	return passed / float32(max(len(pixels), 1))
}

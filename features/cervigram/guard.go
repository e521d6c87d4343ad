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

// CheckPhotograph says why an image is not a close-up of wet mucosa that is pink, stained with iodine or under a green
// filter. It is for an image of which nothing else says what it shows, and is no classifier: other mucosa may pass, and
// a cervix under a warm lamp or a polariser may not. Where a header or a person says cervix, use CheckNotDocument.
func CheckPhotograph(img image.Image) error {
	if err := checkSize(img.Bounds().Size()); err != nil {
		return fmt.Errorf("%w: %w", ErrNotCervix, err)
	}
	working := WorkingCopy(img)
	if err := CheckNotDocument(working); err != nil {
		return fmt.Errorf("%w: %w", ErrNotCervix, err)
	}
	t := measureTissue(plane.Analyse(working))
	// Each limit here and in colourFault leaves a margin beyond the extreme of the AnnoCerv photographs.
	why := t.colourFault()
	if why != "" {
		look := Look(working)
		if look.SuggestedStage() == UnknownStage {
			return fmt.Errorf("%w: %s", ErrNotCervix, why)
		}
	}
	switch {
	case t.flat > 0.25:
		return fmt.Errorf("%w: it has the flat areas of a drawing or a screen", ErrNotCervix)
	case t.grain > 1.5:
		return fmt.Errorf("%w: it is too rough", ErrNotCervix)
	case t.glints < 1e-4:
		return fmt.Errorf("%w: it lacks the glints of a wet surface", ErrNotCervix)
	}
	return nil
}

// colourFault says why the colours are not those of unstained mucosa in white light, or returns "".
func (t tissue) colourFault() string {
	switch {
	case t.pinkMiddle < 0.5:
		return "its middle is not pink"
	case t.pinkLit < 0.5:
		return "much of it is not pink"
	case t.hue > 36:
		return "it has the yellower hue of skin"
	case t.redSpread < 0.15:
		return "its colour is too even"
	}
	return ""
}

func checkSize(size image.Point) error {
	const (
		leastSide = 96
		maxAspect = 3
	)
	short, long := min(size.X, size.Y), max(size.X, size.Y)
	if short < leastSide || long > maxAspect*short {
		return fmt.Errorf("at %d×%d it is too small or too narrow", size.X, size.Y)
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
	// Under a green filter the lamp's own light is green, so a glint is no paler than the tissue.
	isPaler := func(i int) bool { return a[i] < 0.7*surroundA.Pix[i] || surroundA.Pix[i] < 0 }
	isGlint := func(i int) bool { return l[i] > surroundL.Pix[i]+9 && isPaler(i) }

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

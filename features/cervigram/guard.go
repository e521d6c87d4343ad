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
	const leastSide, maxAspect = 96, 3
	size := img.Bounds().Size()
	if short := min(size.X, size.Y); short < leastSide || max(size.X, size.Y) > maxAspect*short {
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

// tissue is what CheckPhotograph measures; in the middle of the image unless it says otherwise.
type tissue struct {
	pinkMiddle, pinkLit float32 // share of the middle, and of all that is not dark
	flat                float32 // share of all that is not dark whose neighbours are exactly alike
	hue                 float32 // median, in degrees from a* towards b*
	grain               float32 // median of the finest detail in L*
	redSpread           float32 // of a* over lightness, from the 10th to the 98th centile
	glints              float32 // share of small spots, lighter and paler than their surroundings
}

func measureTissue(p plane.Photo) tissue {
	l, a := p.L.Pix, p.A.Pix
	hue := p.L.Map(func(i int) float32 { return float32(math.Atan2(float64(p.B.Pix[i]), float64(a[i])) * 180 / math.Pi) })
	pink := func(i int) bool { return a[i] > 8 && hue.Pix[i] > -35 && hue.Pix[i] < 45 }
	fine, aroundL, aroundA := p.L.Minus(p.L.Blur(1)), p.L.Blur(6), p.A.Blur(6)
	grain := fine.Map(func(i int) float32 { return max(fine.Pix[i], -fine.Pix[i]) })
	red := p.L.Map(func(i int) float32 { return a[i] / (l[i] + 16) })

	middle := p.L.In(p.L.Middle())
	lit := p.L.Map(func(i int) float32 { return plane.Flag(l[i] > 20) }).Where(p.L.Bounds())
	share := func(of []int, test func(i int) bool) (n float32) {
		for _, i := range of {
			n += plane.Flag(test(i))
		}
		return n / float32(max(len(of), 1))
	}
	reds := red.Quantiles(middle, 0.1, 0.98)
	return tissue{
		pinkMiddle: share(middle, pink),
		pinkLit:    share(lit, pink),
		flat:       share(lit, func(i int) bool { return grain.Pix[i] < 1e-4 }),
		hue:        hue.Quantiles(middle, 0.5)[0],
		grain:      grain.Quantiles(middle, 0.5)[0],
		redSpread:  reds[1] - reds[0],
		glints:     share(middle, func(i int) bool { return l[i] > aroundL.Pix[i]+9 && a[i] < 0.7*aroundA.Pix[i] }),
	}
}

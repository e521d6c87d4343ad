package decoy

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"strings"

	xdraw "golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/math/fixed"

	"example.com/akin/internal/testrig/camera"
)

// A sheet is a page or a screen that is being drawn.
type sheet struct {
	*image.RGBA
	rng *rand.Rand
}

func newSheet(rng *rand.Rand, width, height int, background color.Color) sheet {
	s := sheet{RGBA: image.NewRGBA(image.Rect(0, 0, width, height)), rng: rng}
	s.fill(s.Rect, background)
	return s
}

// between returns a random number from low to high.
func (s sheet) between(low, high int) int { return low + s.rng.IntN(high-low+1) }

// anyColour returns a colour whose channels are each from low to high.
func anyColour(rng *rand.Rand, low, high int) color.RGBA {
	channel := func() uint8 { return uint8(low + rng.IntN(high-low+1)) }
	return color.RGBA{R: channel(), G: channel(), B: channel(), A: 255}
}

func (s sheet) fill(r image.Rectangle, c color.Color) {
	draw.Draw(s.RGBA, r, image.NewUniform(c), image.Point{}, draw.Src)
}

// frame draws the edge of a rectangle.
func (s sheet) frame(r image.Rectangle, c color.Color) {
	s.fill(image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+1), c)
	s.fill(image.Rect(r.Min.X, r.Max.Y-1, r.Max.X, r.Max.Y), c)
	s.fill(image.Rect(r.Min.X, r.Min.Y, r.Min.X+1, r.Max.Y), c)
	s.fill(image.Rect(r.Max.X-1, r.Min.Y, r.Max.X, r.Max.Y), c)
}

// paste stretches a picture over a rectangle.
func (s sheet) paste(r image.Rectangle, picture image.Image) {
	xdraw.ApproxBiLinear.Scale(s.RGBA, r, picture, picture.Bounds(), draw.Src, nil)
}

var words = strings.Fields(`Patient name date of birth referral colposcopy adequate transformation zone type 2
	acetowhite epithelium biopsy taken at 12 o'clock HPV positive cytology LSIL signature consent follow-up in months`)

// A style says how text is set.
type style struct {
	// typeface is a TrueType file.
	typeface []byte
	// size and lineHeight are in pixels.
	size, lineHeight int
	ink              color.Color
}

// write fills a rectangle with lines of random words, of ragged length.
func (s sheet) write(r image.Rectangle, st style) {
	typeface, err := opentype.Parse(st.typeface)
	if err != nil {
		panic(err)
	}
	// At 72 dots an inch, a point is a pixel.
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: float64(st.size), DPI: 72})
	if err != nil {
		panic(err)
	}
	pen := font.Drawer{Dst: s.SubImage(r).(*image.RGBA), Src: image.NewUniform(st.ink), Face: face}
	for y := r.Min.Y + st.size; y < r.Max.Y; y += st.lineHeight {
		end := r.Min.X + s.between(r.Dx()/2, r.Dx())
		pen.Dot = fixed.P(r.Min.X, y)
		for pen.Dot.X.Round() < end {
			pen.DrawString(words[s.rng.IntN(len(words))] + " ")
		}
	}
}

// scanned returns the sheet askew by up to so many degrees on a background, and noisy.
// It is darker towards one corner, by up to a share of its light.
func (s sheet) scanned(degrees, shading float64, background color.Color) *image.RGBA {
	out := newSheet(s.rng, s.Rect.Dx(), s.Rect.Dy(), background)
	sin, cos := math.Sincos((2*s.rng.Float64() - 1) * degrees * math.Pi / 180)
	x, y := float64(s.Rect.Dx())/2, float64(s.Rect.Dy())/2
	aboutCentre := f64.Aff3{cos, -sin, x - cos*x + sin*y, sin, cos, y - sin*x - cos*y}
	xdraw.ApproxBiLinear.Transform(out.RGBA, aboutCentre, s.RGBA, s.Rect, draw.Src, nil)

	shading *= s.rng.Float64()
	shaded := camera.Recolour(out.RGBA, func(at image.Point, c camera.Colour) camera.Colour {
		light := 1 - shading*float64(at.X+at.Y)/(2*x+2*y)
		return camera.Colour{light * c[0], light * c[1], light * c[2]}
	})
	noisy := camera.Noisy(float64(s.between(1, 7)))(shaded)
	return camera.Compressed(s.between(50, 90))(noisy)
}

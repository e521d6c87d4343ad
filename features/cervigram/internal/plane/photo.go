package plane

import (
	"image"
	"image/draw"
	"math"
)

// Side is the long side at which every photograph is analysed, so that texture
// does not depend on the camera's resolution.
const Side = 384

// A Photo is a photograph in CIE L*a*b*, with its specular highlights found.
type Photo struct {
	L, A, B Plane
	// Matte is 0 on and beside a highlight, and 1 elsewhere.
	Matte Plane
}

// Fit returns size scaled to a given long side. No side is less than 1.
func Fit(size image.Point, side int) image.Point {
	long := max(size.X, size.Y, 1)
	return image.Pt(max((size.X*side+long/2)/long, 1), max((size.Y*side+long/2)/long, 1))
}

// Resample returns img at another size by area averaging, opaque, on black. It
// holds one row of the source at a time.
func Resample(img image.Image, size image.Point) *image.RGBA {
	b := img.Bounds()
	row := image.NewRGBA(image.Rect(0, 0, b.Dx(), 1))
	across := Shares(b.Dx(), size.X)
	narrow, sums := make([][3]float32, size.X), make([][3]float32, size.X*size.Y)
	loaded := -1
	for _, down := range Shares(b.Dy(), size.Y) {
		if down.From != loaded {
			loaded = down.From
			draw.Draw(row, row.Rect, img, b.Min.Add(image.Pt(0, loaded)), draw.Src)
			clear(narrow)
			for _, s := range across {
				rgb := row.Pix[4*s.From:][:3]
				accumulate(&narrow[s.To], s.Weight, float32(rgb[0]), float32(rgb[1]), float32(rgb[2]))
			}
		}
		for x, c := range narrow {
			accumulate(&sums[down.To*size.X+x], down.Weight, c[0], c[1], c[2])
		}
	}
	out := image.NewRGBA(image.Rectangle{Max: size})
	for i, c := range sums {
		*(*[4]uint8)(out.Pix[4*i:]) = [4]uint8{Byte(c[0]), Byte(c[1]), Byte(c[2]), 255}
	}
	return out
}

func accumulate(sum *[3]float32, weight, r, g, b float32) {
	sum[0] += weight * r
	sum[1] += weight * g
	sum[2] += weight * b
}

// Byte rounds v to the nearest value from 0 to 255.
func Byte(v float32) uint8 { return uint8(min(max(v+0.5, 0), 255)) }

// linear undoes the sRGB transfer curve.
var linear = func() (table [256]float32) {
	for i := range table {
		if v := float64(i) / 255; v <= 0.04045 {
			table[i] = float32(v / 12.92)
		} else {
			table[i] = float32(math.Pow((v+0.055)/1.055, 2.4))
		}
	}
	return table
}()

const curveSteps = 4096

// curve samples the cube root of L*a*b*, with its straight foot, from 0 to 1.
var curve = func() (table [curveSteps + 2]float32) {
	for i := range table {
		if t := float64(i) / curveSteps; t > 216.0/24389 {
			table[i] = float32(math.Cbrt(t))
		} else {
			table[i] = float32(t*841/108 + 4.0/29)
		}
	}
	return table
}()

func compress(t float32) float32 {
	t *= curveSteps
	i := int(t)
	return curve[i] + (t-float32(i))*(curve[i+1]-curve[i])
}

// Analyse converts an sRGB image, at a long side of Side.
func Analyse(img image.Image) Photo {
	size := Fit(img.Bounds().Size(), Side)
	pix := Resample(img, size).Pix
	p := Photo{L: New(size.X, size.Y), A: New(size.X, size.Y), B: New(size.X, size.Y)}
	white := New(size.X, size.Y)
	for i := range p.L.Pix {
		rgb := pix[4*i:][:3]
		r, g, b := linear[rgb[0]], linear[rgb[1]], linear[rgb[2]]
		// X, Y and Z as shares of the D65 white's.
		x := compress(0.43395*r + 0.37621*g + 0.18984*b)
		y := compress(0.21267*r + 0.71515*g + 0.07218*b)
		z := compress(0.01776*r + 0.10947*g + 0.87277*b)
		p.L.Pix[i], p.A.Pix[i], p.B.Pix[i] = 116*y-16, 500*(x-y), 200*(y-z)
		white.Pix[i] = float32(min(rgb[0], rgb[1], rgb[2]))
	}
	p.Matte = matte(white)
	return p
}

// matte finds highlights from each pixel's least channel. A highlight adds the
// lamp's white to every channel: it is nearly saturated, or bright and far above
// its surroundings. Acetowhite tissue is bright too, but broad and not saturated.
func matte(white Plane) Plane {
	const saturated, bright, rise = 240, 150, 40
	around := white.Blur(6)
	near := white.Map(func(i int) float32 {
		v := white.Pix[i]
		return Flag(v >= saturated || v >= bright && v-around.Pix[i] >= rise)
	}).Blur(2)
	return near.Map(func(i int) float32 { return Flag(near.Pix[i] < 0.01) })
}

// Flag returns 1 for true and 0 for false.
func Flag(b bool) float32 {
	if b {
		return 1
	}
	return 0
}

// Bands splits a channel into detail of rising coarseness: each band is the
// difference of two blurs, of radius 0, 1, 2, 4 and 8. Highlights enter no blur.
func (p Photo) Bands(channel Plane) (bands [4]Plane) {
	masked, finer := channel.Times(p.Matte), channel
	for i := range bands {
		coarser := masked.Blur(1 << i).Over(p.Matte.Blur(1 << i))
		bands[i], finer = finer.Minus(coarser), coarser
	}
	return bands
}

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
	// Adding half the divisor rounds to the nearest pixel.
	width := (size.X*side + long/2) / long
	height := (size.Y*side + long/2) / long
	return image.Pt(max(width, 1), max(height, 1))
}

// Resample returns img at another size by area averaging, opaque, on black. It
// holds one row of the source at a time.
func Resample(img image.Image, size image.Point) *image.RGBA {
	bounds := img.Bounds()
	sourceRow := image.NewRGBA(image.Rect(0, 0, bounds.Dx(), 1))
	across := Shares(bounds.Dx(), size.X)
	// resizedRow is the source row that was loaded last, at the new width.
	resizedRow := make([][3]float32, size.X)
	sums := make([][3]float32, size.X*size.Y)
	loaded := -1
	for _, down := range Shares(bounds.Dy(), size.Y) {
		if down.From != loaded {
			loaded = down.From
			draw.Draw(sourceRow, sourceRow.Rect, img, bounds.Min.Add(image.Pt(0, loaded)), draw.Src)
			clear(resizedRow)
			for _, s := range across {
				rgb := sourceRow.Pix[4*s.From:][:3]
				accumulate(&resizedRow[s.To], s.Weight, float32(rgb[0]), float32(rgb[1]), float32(rgb[2]))
			}
		}
		for x, c := range resizedRow {
			accumulate(&sums[down.To*size.X+x], down.Weight, c[0], c[1], c[2])
		}
	}
	out := image.NewRGBA(image.Rectangle{Max: size})
	for i, c := range sums {
		pixel := (*[4]uint8)(out.Pix[4*i:])
		*pixel = [4]uint8{Byte(c[0]), Byte(c[1]), Byte(c[2]), 255}
	}
	return out
}

// accumulate adds a weighted colour to a sum.
func accumulate(sum *[3]float32, weight, r, g, b float32) {
	sum[0] += weight * r
	sum[1] += weight * g
	sum[2] += weight * b
}

// Byte rounds v to the nearest value from 0 to 255.
func Byte(v float32) uint8 { return uint8(min(max(v+0.5, 0), 255)) }

// linear maps an sRGB byte to linear light from 0 to 1, by the transfer curve of IEC 61966-2-1.
var linear = func() (table [256]float32) {
	for i := range table {
		v := float64(i) / 255
		if v <= 0.04045 {
			table[i] = float32(v / 12.92)
		} else {
			table[i] = float32(math.Pow((v+0.055)/1.055, 2.4))
		}
	}
	return table
}()

// curveSteps is the number of steps in which labCurve covers the range from 0 to 1.
const curveSteps = 4096

// labCurve samples the function f in the definition of CIE L*a*b*: a cube root, with a straight part near 0.
var labCurve = func() (table [curveSteps + 2]float32) {
	for i := range table {
		t := float64(i) / curveSteps
		if t > 216.0/24389 {
			table[i] = float32(math.Cbrt(t))
		} else {
			table[i] = float32(t*841/108 + 4.0/29)
		}
	}
	return table
}()

// labF returns f(t), for t from 0 to 1, by interpolating in labCurve.
func labF(t float32) float32 {
	t *= curveSteps
	i := int(t)
	return labCurve[i] + (t-float32(i))*(labCurve[i+1]-labCurve[i])
}

// Analyse resamples an sRGB image to a long side of Side, converts it to L*a*b*, and finds its highlights.
func Analyse(img image.Image) Photo {
	size := Fit(img.Bounds().Size(), Side)
	pix := Resample(img, size).Pix
	p := Photo{L: New(size.X, size.Y), A: New(size.X, size.Y), B: New(size.X, size.Y)}
	// white is each pixel's least channel: how much white light it holds.
	white := New(size.X, size.Y)
	for i := range p.L.Pix {
		rgb := pix[4*i:][:3]
		r, g, b := linear[rgb[0]], linear[rgb[1]], linear[rgb[2]]
		// The sums are CIE X, Y and Z, as shares of those of the D65 white point.
		fx := labF(0.43395*r + 0.37621*g + 0.18984*b)
		fy := labF(0.21267*r + 0.71515*g + 0.07218*b)
		fz := labF(0.01776*r + 0.10947*g + 0.87277*b)
		p.L.Pix[i] = 116*fy - 16
		p.A.Pix[i] = 500 * (fx - fy)
		p.B.Pix[i] = 200 * (fy - fz)
		white.Pix[i] = float32(min(rgb[0], rgb[1], rgb[2]))
	}
	p.Matte = matte(white)
	return p
}

// matte computes Photo.Matte from each pixel's least channel. A highlight adds the
// lamp's white to every channel: it is nearly saturated, or bright and far above
// its surroundings. Acetowhite tissue is bright too, but broad and not saturated.
func matte(white Plane) Plane {
	const (
		// These are levels of the least channel, out of 255.
		saturated = 240
		bright    = 150
		leastRise = 40

		surroundRadius = 6
		// Pixels this near to a highlight are left out with it.
		margin = 2
	)
	surround := white.Blur(surroundRadius)
	highlights := white.Map(func(i int) float32 {
		v := white.Pix[i]
		standsOut := v >= bright && v-surround.Pix[i] >= leastRise
		return Flag(v >= saturated || standsOut)
	})
	nearby := highlights.Blur(margin)
	return nearby.Map(func(i int) float32 { return Flag(nearby.Pix[i] < 0.01) })
}

// Flag returns 1 for true and 0 for false.
func Flag(b bool) float32 {
	if b {
		return 1
	}
	return 0
}

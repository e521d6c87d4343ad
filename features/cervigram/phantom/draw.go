package phantom

import (
	"image"
	"math"
	"math/rand/v2"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/internal/plane"
)

// Draw paints a marking that is valid at Size and has a cervix outline. The seed
// chooses the colours, the textures and the highlights.
func Draw(m cervigram.Marking, seed uint64) *image.RGBA {
	d := dice{rand.New(rand.NewPCG(seed, 2))}
	var c canvas
	for i := range c {
		c[i] = plane.New(Size.X, Size.Y)
	}
	// As a cover this fills the picture, and as a texture it is perfectly smooth.
	ones := c[0].Map(func(int) float32 { return 1 })
	os := *m.OS

	// The vaginal wall fills the picture, and the cervix lies on it.
	c.paint(ones, d.tint(112, 56, 62), d.grain(14, 0.14))
	cervix := blurredCover(cervigram.Region{Polygon: m.Cervix}, 7)
	c.paint(cervix, d.tint(200, 128, 136), d.grain(8, 0.025))

	// The tissue grows redder towards the os.
	outerZone := blurredCover(ellipse(os, 105, 85), 30)
	c.paint(outerZone, d.tint(190, 80, 92), d.grain(4, 0.03))
	innerZone := blurredCover(ellipse(os, d.between(26, 44), d.between(18, 28)), 4)
	c.paint(innerZone, d.tint(172, 56, 66), d.grain(2, 0.08))

	for _, r := range m.Regions {
		// A region is acetowhite, unless its type has a colour of its own.
		colour := d.tint(214, 172, 180)
		roughness := d.between(0.01, 0.05)
		switch r.Type.Canonical() {
		case cervigram.Blood:
			colour = d.tint(140, 20, 28)
		case cervigram.Columnar:
			colour = d.tint(184, 62, 70)
			roughness = 0.12
		}
		c.paint(blurredCover(r, 2), colour, d.grain(1+d.IntN(4), roughness))
	}

	// The os itself is a dark opening.
	opening := blurredCover(ellipse(os, d.between(14, 28), d.between(6, 11)), 2)
	c.paint(opening, d.tint(52, 16, 22), ones)

	c.shade(os, d.between(0.85, 1.03))
	white := [3]float32{254, 252, 252}
	c.paint(d.highlights(m.Cervix, os), white, ones)

	img := image.NewRGBA(image.Rectangle{Max: Size})
	for i := range c[0].Pix {
		noise := 3 * (d.Float32() - 0.5)
		for k := range c {
			img.Pix[4*i+k] = plane.Byte(c[k].Pix[i] + noise)
		}
		img.Pix[4*i+3] = 255
	}
	return img
}

// A canvas is a picture as three planes: red, green and blue.
type canvas [3]plane.Plane

// paint blends in a colour, multiplied by a texture. cover is its opacity at each pixel, from 0 to 1.
func (c canvas) paint(cover plane.Plane, colour [3]float32, texture plane.Plane) {
	for k := range c {
		for i, alpha := range cover.Pix {
			c[k].Pix[i] += alpha * (colour[k]*texture.Pix[i] - c[k].Pix[i])
		}
	}
}

// shade dims the picture away from where the lamp points.
func (c canvas) shade(lamp cervigram.Point, exposure float64) {
	// The light falls to a half at this distance, in pixels.
	const halfLight = 420
	for i := range c[0].Pix {
		pixel := cervigram.Point{X: float64(i % Size.X), Y: float64(i / Size.X)}
		r := lamp.Distance(pixel) / halfLight
		for k := range c {
			c[k].Pix[i] *= float32(exposure / (1 + r*r))
		}
	}
}

// blurredCover returns a plane that is 1 inside a region and 0 outside, with the edge blurred by so many pixels.
func blurredCover(r cervigram.Region, blur int) plane.Plane {
	return plane.FromMask(cervigram.Mask(Size, r)).Blur(blur)
}

// ellipse returns an ellipse with the given radii, in pixels.
func ellipse(centre cervigram.Point, across, down float64) cervigram.Region {
	return cervigram.Region{Polygon: closedCurve(func(t float64) cervigram.Point {
		sin, cos := math.Sincos(2 * math.Pi * t)
		return cervigram.Point{X: centre.X + across*cos, Y: centre.Y + down*sin}
	})}
}

// tint returns a random colour near the given one.
func (d dice) tint(r, g, b float64) [3]float32 {
	// Green and blue move together, which makes the tissue paler or redder.
	pallor := d.between(-9, 9)
	red := r + d.between(-7, 7)
	green := g + pallor
	blue := b + pallor + d.between(-5, 5)
	return [3]float32{float32(red), float32(green), float32(blue)}
}

// grain returns smooth noise about 1, with spots of the given radius and about the given deviation.
func (d dice) grain(radius int, deviation float64) plane.Plane {
	whiteNoise := plane.New(Size.X, Size.Y).Map(func(int) float32 { return d.Float32() - 0.5 })
	noise := whiteNoise.Blur(radius).Blur(radius)
	// Blurring weakens the noise in proportion to the width of its window.
	gain := float32(deviation * 5 * float64(2*radius+1))
	return noise.Map(func(i int) float32 { return 1 + gain*noise.Pix[i] })
}

// highlights returns the cover of a few clusters of glints on the cervix.
func (d dice) highlights(cervix cervigram.Polygon, os cervigram.Point) plane.Plane {
	cover := plane.New(Size.X, Size.Y)
	clusters := 3 + d.IntN(3)
	for range clusters {
		// The cluster lies the share t of the way from the os to a point of the rim.
		rim := cervix[d.IntN(len(cervix))]
		t := d.between(0.25, 0.7)
		glints := 4 + d.IntN(8)
		for range glints {
			centre := cervigram.Point{
				X: os.X + t*(rim.X-os.X) + 12*d.NormFloat64(),
				Y: os.Y + t*(rim.Y-os.Y) + 9*d.NormFloat64(),
			}
			glint := ellipse(centre, d.between(1.5, 4.5), d.between(1.5, 3))
			for p := range glint.Pixels() {
				if p.In(cover.Bounds()) {
					cover.Pix[p.Y*Size.X+p.X] = 1
				}
			}
		}
	}
	return cover.Blur(1)
}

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
	everywhere := c[0].Map(func(int) float32 { return 1 })
	c.paint(everywhere, d.tint(112, 56, 62), d.grain(14, 0.14))
	c.paint(soft(cervigram.Region{Polygon: m.Cervix}, 7), d.tint(200, 128, 136), d.grain(8, 0.025))
	c.paint(oval(*m.OS, 105, 85, 30), d.tint(190, 80, 92), d.grain(4, 0.03))
	c.paint(oval(*m.OS, d.between(26, 44), d.between(18, 28), 4), d.tint(172, 56, 66), d.grain(2, 0.08))
	for _, r := range m.Regions {
		colour, roughness := d.tint(214, 172, 180), d.between(0.01, 0.05)
		switch r.Type.Canonical() {
		case cervigram.Blood:
			colour = d.tint(140, 20, 28)
		case cervigram.Columnar:
			colour, roughness = d.tint(184, 62, 70), 0.12
		}
		c.paint(soft(r, 2), colour, d.grain(1+d.IntN(4), roughness))
	}
	c.paint(oval(*m.OS, d.between(14, 28), d.between(6, 11), 2), d.tint(52, 16, 22), everywhere)
	c.shade(*m.OS, d.between(0.85, 1.03))
	c.paint(d.highlights(m.Cervix, *m.OS), [3]float32{254, 252, 252}, everywhere)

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

// A canvas is red, green and blue.
type canvas [3]plane.Plane

// paint lays on a colour, times a texture, as thickly as cover says.
func (c canvas) paint(cover plane.Plane, colour [3]float32, texture plane.Plane) {
	for k := range c {
		for i, alpha := range cover.Pix {
			c[k].Pix[i] += alpha * (colour[k]*texture.Pix[i] - c[k].Pix[i])
		}
	}
}

// shade dims the picture away from where the lamp points.
func (c canvas) shade(lamp cervigram.Point, exposure float64) {
	for i := range c[0].Pix {
		r := lamp.Distance(cervigram.Point{X: float64(i % Size.X), Y: float64(i / Size.X)}) / 420
		for k := range c {
			c[k].Pix[i] *= float32(exposure / (1 + r*r))
		}
	}
}

// soft returns the cover of a region with its edge blurred.
func soft(r cervigram.Region, blur int) plane.Plane {
	mask := cervigram.Mask(Size, r)
	return plane.New(Size.X, Size.Y).Map(func(i int) float32 { return float32(mask.Pix[i]) / 255 }).Blur(blur)
}

func ellipse(centre cervigram.Point, across, down float64) cervigram.Region {
	return cervigram.Region{Polygon: loop(func(t float64) cervigram.Point {
		sin, cos := math.Sincos(2 * math.Pi * t)
		return cervigram.Point{X: centre.X + across*cos, Y: centre.Y + down*sin}
	})}
}

func oval(centre cervigram.Point, across, down float64, blur int) plane.Plane {
	return soft(ellipse(centre, across, down), blur)
}

func (d dice) tint(r, g, b float64) [3]float32 {
	pallor := d.between(-9, 9)
	return [3]float32{float32(r + d.between(-7, 7)), float32(g + pallor), float32(b + pallor + d.between(-5, 5))}
}

// grain returns smooth noise about 1, with spots of the given radius and about the given deviation.
func (d dice) grain(radius int, deviation float64) plane.Plane {
	noise := plane.New(Size.X, Size.Y).Map(func(int) float32 { return d.Float32() - 0.5 }).Blur(radius).Blur(radius)
	gain := float32(deviation * 5 * float64(2*radius+1))
	return noise.Map(func(i int) float32 { return 1 + gain*noise.Pix[i] })
}

// highlights returns the cover of a few clusters of glints on the cervix.
func (d dice) highlights(cervix cervigram.Polygon, os cervigram.Point) plane.Plane {
	cover := plane.New(Size.X, Size.Y)
	for range 3 + d.IntN(3) {
		rim, t := cervix[d.IntN(len(cervix))], d.between(0.25, 0.7)
		for range 4 + d.IntN(8) {
			at := cervigram.Point{X: os.X + t*(rim.X-os.X) + 12*d.NormFloat64(), Y: os.Y + t*(rim.Y-os.Y) + 9*d.NormFloat64()}
			for p := range ellipse(at, d.between(1.5, 4.5), d.between(1.5, 3)).Pixels() {
				if p.In(cover.Bounds()) {
					cover.Pix[p.Y*Size.X+p.X] = 1
				}
			}
		}
	}
	return cover.Blur(1)
}

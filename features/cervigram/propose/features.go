package propose

import (
	"image"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/internal/plane"
	"example.com/akin/internal/simd"
)

const (
	// gridSide is the number of cells along the photograph's long side.
	gridSide = 64

	// contrastGain brings a difference of two means to about the spread of the other features.
	contrastGain = 3

	// channelCount is the length of Scene.channels.
	channelCount = 11
	// These are the lengths of a cell's row of features, without and with a known os. Scene.plain and Scene.polar each
	// give five features for every channel. Four more come from three offsets and the constant 1, and another four from
	// the distance and three offsets from the os.
	plainFeatures = 5*channelCount + 4
	polarFeatures = plainFeatures + 5*channelCount + 4
)

// A Scene is a photograph reduced to what proposals are made from.
type Scene struct {
	// size is that of the photograph, in pixels.
	size image.Point
	// channels are colour, roughness and glare on the grid, scaled to vary by about 1.
	// The first three are lightness, redness and yellowness.
	channels []plane.Plane
	light    plane.Plane // L*
	red      plane.Plane // a*
	// patches has a row of features for each of the encoder's patches. It has no rows without an encoder.
	patches simd.Matrix
}

// NewScene measures a photograph, which must not be empty.
func NewScene(img image.Image) Scene {
	p := plane.Analyse(img)
	grid := plane.Fit(p.L.Size(), gridSide)
	reduce := func(c plane.Plane) plane.Plane { return c.Resize(grid.X, grid.Y) }
	// A highlight has a little weight, so that a cell that is all highlight still has a mean.
	weight := p.Matte.Map(func(i int) float32 { return p.Matte.Pix[i] + 0.01 })
	matte := reduce(weight)
	cellMeans := func(c plane.Plane) plane.Plane { return reduce(c.Times(weight)).Over(matte) }

	l, a, b := cellMeans(p.L), cellMeans(p.A), cellMeans(p.B)
	// Dividing by lightness takes out the shading, which scales a* and b* with L*+16.
	unshaded := func(c plane.Plane, gain float32) plane.Plane {
		return c.Map(func(i int) float32 { return gain * c.Pix[i] / (l.Pix[i] + 16) })
	}
	// The gains from here on make each channel vary by about 1.
	lightness := l.Map(func(i int) float32 { return 5 * log(l.Pix[i]+16) })
	redness := unshaded(a, 10)
	yellowness := unshaded(b, 15)
	glare := l.Map(func(i int) float32 { return 3 * (1 - matte.Pix[i]) })
	channels := []plane.Plane{lightness, redness, yellowness, glare}

	light := p.Detail(p.L).Bands()
	red := p.Detail(p.A).Bands()
	yellow := p.Detail(p.B).Bands()
	for _, band := range []plane.Plane{light[0], light[1], light[3], red[0], red[2], red[3], yellow[2]} {
		magnitude := band.Map(func(i int) float32 { return simd.Abs(band.Pix[i]) })
		roughness := unshaded(cellMeans(magnitude), 70)
		channels = append(channels, roughness.Map(func(i int) float32 { return 2 * log(roughness.Pix[i]+0.1) }))
	}
	return Scene{size: img.Bounds().Size(), channels: channels, light: l, red: a}
}

// centre returns the middle of cell i, in cells.
func (s Scene) centre(i int) cervigram.Point {
	return cervigram.Point{X: float64(i%s.light.W) + 0.5, Y: float64(i/s.light.W) + 0.5}
}

// middle returns the middle of the photograph, in cells.
func (s Scene) middle() cervigram.Point {
	return cervigram.Point{X: float64(s.light.W) / 2, Y: float64(s.light.H) / 2}
}

// offsets returns three features that place each cell relative to a point: how far it is to either side, how far down,
// and how far in all. Those that cannot be negative are shifted to lie round 0.
func (s Scene) offsets(from cervigram.Point) []plane.Plane {
	const unit = gridSide / 8
	sideways := s.light.Map(func(i int) float32 { return simd.Abs(float32(s.centre(i).X-from.X))/unit - 2 })
	down := s.light.Map(func(i int) float32 { return float32(s.centre(i).Y-from.Y) / unit })
	distance := s.light.Map(func(i int) float32 { return float32(s.centre(i).Distance(from))/unit - 2 })
	return []plane.Plane{sideways, down, distance}
}

// plain returns the features that need no os: each channel against its median in
// the middle of the photograph, its detail at four scales, and the cell's place.
func (s Scene) plain() []plane.Plane {
	var out []plane.Plane
	for _, c := range s.channels {
		finer := s.levelled(c)
		for _, radius := range []int{1, 2, 4, 8} {
			coarser := finer.Blur(radius)
			detail := finer.Minus(coarser)
			out = append(out, detail.Map(func(i int) float32 { return contrastGain * detail.Pix[i] }))
			if radius == 1 {
				// The channel itself is a feature too, lightly blurred.
				out = append(out, coarser)
			}
			finer = coarser
		}
	}
	return append(out, s.offsets(s.middle())...)
}

// level returns a channel's median in the middle of the photograph.
func (s Scene) level(c plane.Plane) float32 {
	return c.Median(c.In(c.Middle()))
}

// levelled returns a channel less its level, which takes out the exposure and the white balance.
func (s Scene) levelled(c plane.Plane) plane.Plane {
	level := s.level(c)
	return c.Map(func(i int) float32 { return c.Pix[i] - level })
}

// polar returns the features that look along the line from the os, since a lesion
// grows outwards from it: each channel on the way to the cell, beyond the cell, and
// all round the os at the cell's distance; then two contrasts with the rings farther out.
func (s Scene) polar(os cervigram.Point) []plane.Plane {
	distance := s.light.Map(func(i int) float32 { return float32(s.centre(i).Distance(os)) })
	// A ring is the cells whose distance from the os has the same whole part.
	ringOf := func(i int) int { return int(distance.Pix[i]) }
	rings := make([][]int, 1+int(slices.Max(distance.Pix)))
	// inward lists four cells on the way from the os to each cell, and outward four about 2 to 7 cells beyond it.
	inward := make([][]int, len(distance.Pix))
	outward := make([][]int, len(distance.Pix))
	for i, d := range distance.Pix {
		for _, t := range []float32{0.4, 0.55, 0.7, 0.85} {
			inward[i] = append(inward[i], s.along(os, i, t))
			cellsBeyond := 12 * (t - 0.25)
			outward[i] = append(outward[i], s.along(os, i, 1+cellsBeyond/(d+0.1)))
		}
		rings[ringOf(i)] = append(rings[ringOf(i)], i)
	}

	var out []plane.Plane
	for _, c := range s.channels {
		smooth := s.levelled(c).Blur(1).Pix
		meanOf := func(cells []int) (m float32) {
			for _, i := range cells {
				m += smooth[i] / float32(len(cells))
			}
			return m
		}
		ringMeans := make([]float32, len(rings))
		for ring, cells := range rings {
			ringMeans[ring] = meanOf(cells)
		}
		// within is the mean of the rings from halfway to cell i, up to its own.
		within := func(i int) float32 {
			ring := ringOf(i)
			return mean(ringMeans[ring/2 : ring+1])
		}
		// beyond is the mean of the next n rings outside that of cell i.
		beyond := func(i, n int) float32 {
			first := ringOf(i) + 1
			return mean(ringMeans[first:min(first+n, len(ringMeans))])
		}
		out = append(out,
			c.Map(func(i int) float32 { return meanOf(inward[i]) }),
			c.Map(func(i int) float32 { return meanOf(outward[i]) }),
			c.Map(func(i int) float32 { return ringMeans[ringOf(i)] }),
			c.Map(func(i int) float32 { return contrastGain * (within(i) - beyond(i, 8)) }),
			c.Map(func(i int) float32 { return contrastGain * (smooth[i] - beyond(i, 14)) }))
	}
	logDistance := distance.Map(func(i int) float32 { return 2*log(distance.Pix[i]+2) - 5 })
	out = append(out, logDistance)
	return append(out, s.offsets(os)...)
}

// along returns the cell at t times the way from the os to cell i, or the nearest in the grid.
func (s Scene) along(os cervigram.Point, i int, t float32) int {
	to := s.centre(i)
	return s.cell(cervigram.Point{X: os.X + float64(t)*(to.X-os.X), Y: os.Y + float64(t)*(to.Y-os.Y)})
}

// cell returns the cell nearest to a point given in cells.
func (s Scene) cell(p cervigram.Point) int {
	x := min(max(int(p.X), 0), s.light.W-1)
	y := min(max(int(p.Y), 0), s.light.H-1)
	return y*s.light.W + x
}

// table lays features out as a row for each cell, ending in the constant 1.
func table(features []plane.Plane) simd.Matrix {
	x := simd.NewMatrix(len(features[0].Pix), len(features)+1)
	for i := range x.Rows {
		row := x.Row(i)
		for j, f := range features {
			row[j] = f.Pix[i]
		}
		row[len(features)] = 1
	}
	return x
}

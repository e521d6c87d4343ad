package jpeg2000

import (
	"cmp"
	"image"
	"math"
	"slices"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/jpeg2000/internal/block"
	"example.com/akin/dicomio/codec/jpeg2000/internal/kernel"
	"example.com/akin/dicomio/codec/jpeg2000/internal/wavelet"
)

// reconstruct turns the tile's code-blocks into its part of the frame.
func (d *decoder) reconstruct(t *tile) error {
	// The frame is allocated this late so that a stream without one complete tile costs no memory.
	if d.frame.Samples == nil {
		d.frame.Samples = make([]uint16, d.frame.Width*d.frame.Height*d.frame.Components)
	}
	rest := t.components
	for len(rest) > 0 {
		together := rest[:1]
		// The component transform joins the first three components. Any other is rendered alone.
		atFirst := len(rest) == len(t.components)
		if t.colourTransform && atFirst && len(rest) >= 3 {
			together = rest[:3]
			for c := 1; c < 3; c++ {
				if d.spacing[c] != d.spacing[0] || rest[c].reversible != rest[0].reversible {
					return malformed("the component transform joins components that differ in size or filter")
				}
			}
			d.frame.Colour = cmp.Or(d.frame.Colour, codec.ColourRGB)
		}
		if together[0].reversible {
			reversiblePath.render(d, &d.integers, together)
		} else {
			irreversiblePath.render(d, &d.reals, together)
		}
		rest = rest[len(together):]
	}
	return d.err
}

// path is the way from coefficients to samples: in integers if it is reversible, else in reals.
type path[T wavelet.Sample] struct {
	dequantise func(dst []T, src []block.Coefficient, step float32)
	filter     *wavelet.Filter[T]
	toRGB      func(rgb, ycc *[3][]T)
	narrow     func(dst []uint16, src []T, r kernel.SampleRange)
}

var reversiblePath = path[int32]{
	dequantise: toIntegers,
	filter:     wavelet.Reversible,
	toRGB:      undoRCT,
	narrow:     kernel.NarrowIntegers,
}

var irreversiblePath = path[float32]{
	dequantise: kernel.DequantiseReals,
	filter:     wavelet.Irreversible,
	toRGB:      undoICT,
	narrow:     kernel.NarrowReals,
}

func toIntegers(dst []int32, src []block.Coefficient, _ float32) {
	kernel.DequantiseIntegers(dst, src)
}

// render writes one component of a tile to the frame, or the three of a component transform.
// A subsampled component fills only the pixels at which it has samples.
func (p *path[T]) render(d *decoder, memory *arena[T], components []tileComponent) {
	top := &components[0].resolutions[components[0].levels-d.reduction]
	if top.bounds.Empty() {
		return
	}
	memory.reset()
	var sources [3]wavelet.Rows[T]
	var rows, rgb [3][]T
	for c := range components {
		tc := &components[c]
		sources[c] = p.synthesise(d, memory, tc, tc.levels-d.reduction, math.Ldexp(1, d.precision))
		if len(components) == 3 {
			rgb[c] = memory.alloc(top.bounds.Dx())
		}
	}
	spacing := d.spacing[top.component]
	for y := top.bounds.Min.Y; y < top.bounds.Max.Y && d.err == nil; y++ {
		for c := range components {
			rows[c] = sources[c].Next()
		}
		if len(components) == 3 {
			p.toRGB(&rgb, &rows)
			rows = rgb
		}
		rowStart := image.Pt(top.bounds.Min.X*spacing.X, y*spacing.Y)
		firstSample := offset(d.bounds, rowStart) * d.frame.Components
		for c := range components {
			channel := d.channels[top.component+c]
			p.store(d, d.frame.Samples[firstSample+channel:], spacing.X*d.frame.Components, rows[c])
		}
	}
}

// synthesise returns the rows of resolution r. On the irreversible path they are multiplied by gain.
func (p *path[T]) synthesise(d *decoder, memory *arena[T], tc *tileComponent, r int, gain float64) wavelet.Rows[T] {
	res := &tc.resolutions[r]
	band := func(o block.Orientation, gain float64) wavelet.Rows[T] {
		s := res.subband(o)
		planes, step := tc.quantisation.forBand(r, o)
		stripRows := min(s.bounds.Dy(), 1<<s.blockSize.Y)
		return &bandRows[T]{
			subband:     s,
			decoder:     d,
			resolution:  res,
			orientation: o,
			planes:      planes,
			lowestPlane: d.lowestPlane(tc, r, o),
			roiShift:    tc.roiShift,
			step:        float32(step * gain),
			dequantise:  p.dequantise,
			strip:       memory.alloc(s.bounds.Dx() * stripRows),
			y:           s.bounds.Min.Y,
		}
	}
	if r == 0 || res.bounds.Empty() {
		return band(block.LL, gain)
	}
	gainOf := func(o block.Orientation) float64 {
		horizontal := wavelet.Gain(res.bounds.Dx(), o&block.HL != 0)
		vertical := wavelet.Gain(res.bounds.Dy(), o&block.LH != 0)
		return gain * horizontal * vertical
	}
	var bands [4]wavelet.Rows[T]
	bands[block.LL] = p.synthesise(d, memory, tc, r-1, gainOf(block.LL))
	for _, o := range res.orientations() {
		bands[o] = band(o, gainOf(o))
	}
	return wavelet.NewLevel(p.filter, res.bounds, bands, memory.alloc)
}

// lowestPlane returns the lowest bit-plane of a sub-band that needs decoding. Leaving out the planes below
// it amounts to quantising the image with a step that is within a factor of √2 of [codec.Options.Step].
func (d *decoder) lowestPlane(tc *tileComponent, r int, o block.Orientation) int {
	if d.step <= 1 || !tc.reversible || tc.roiShift > 0 || o == block.LL {
		return 0
	}
	level := tc.levels - d.reduction - r + 1
	norm := wavelet.ReversibleNorm(level, o&block.HL != 0) * wavelet.ReversibleNorm(level, o&block.LH != 0)
	return max(0, math.Ilogb(math.Sqrt2*float64(d.step)/norm))
}

// undoRCT is the inverse of the reversible component transform (G.2.2).
func undoRCT(rgb, ycc *[3][]int32) {
	n := len(ycc[0])
	cb := ycc[1][:n]
	cr := ycc[2][:n]
	r := rgb[0][:n]
	g := rgb[1][:n]
	b := rgb[2][:n]
	for i, y := range ycc[0][:n] {
		blue, red := cb[i], cr[i]
		green := y - (blue+red)>>2
		r[i] = red + green
		g[i] = green
		b[i] = blue + green
	}
}

// undoICT is the inverse of the irreversible component transform (G.3.2).
func undoICT(rgb, ycc *[3][]float32) {
	n := len(ycc[0])
	cb := ycc[1][:n]
	cr := ycc[2][:n]
	r := rgb[0][:n]
	g := rgb[1][:n]
	b := rgb[2][:n]
	for i, y := range ycc[0][:n] {
		blue, red := cb[i], cr[i]
		r[i] = y + 1.402*red
		g[i] = y - 0.34413*blue - 0.71414*red
		b[i] = y + 1.772*blue
	}
}

// sampleRange returns the limits of a sample, and the level shift that makes an unsigned one start at 0.
func (cs *codestream) sampleRange() kernel.SampleRange {
	half := int32(1) << (cs.precision - 1)
	if cs.signed {
		return kernel.SampleRange{Low: -half, High: half - 1}
	}
	return kernel.SampleRange{Low: -half, High: half - 1, Shift: half}
}

// store writes a row to every stride-th sample of dst.
func (p *path[T]) store(d *decoder, dst []uint16, stride int, row []T) {
	if stride == 1 {
		p.narrow(dst, row, d.sampleRange())
		return
	}
	d.narrowed = slices.Grow(d.narrowed[:0], len(row))[:len(row)]
	p.narrow(d.narrowed, row, d.sampleRange())
	for i, v := range d.narrowed {
		dst[i*stride] = v
	}
}

// upsample fills the pixels at which a subsampled component has no sample. Each gets the nearest
// sample to its left and above, or the first sample where the edge leaves none there.
func (d *decoder) upsample(component int) {
	spacing := d.spacing[component]
	if spacing == image.Pt(1, 1) {
		return
	}
	first := shrink(d.bounds, spacing.X, spacing.Y).Min
	samples := d.frame.Samples[d.channels[component]:]
	n := d.frame.Components
	for y := d.bounds.Min.Y; y < d.bounds.Max.Y; y++ {
		for x := d.bounds.Min.X; x < d.bounds.Max.X; x++ {
			column := max(x/spacing.X, first.X)
			row := max(y/spacing.Y, first.Y)
			source := image.Pt(column*spacing.X, row*spacing.Y)
			samples[offset(d.bounds, image.Pt(x, y))*n] = samples[offset(d.bounds, source)*n]
		}
	}
}

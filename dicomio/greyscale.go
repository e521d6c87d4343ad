package dicomio

import (
	"cmp"
	"math"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"
)

// A transform is one stage of the greyscale pipeline.
type transform func(float64) float64

// greyscale maps stored values to display levels (PS3.4 N.2.1).
type greyscale struct {
	padLow, padHigh float64   // the range of stored values that are padding
	modality        transform // the modality LUT or rescale
	// voi is the value-of-interest transform. It maps to the range 0 to 1, and beyond it where it clips.
	voi     transform
	inverse bool
	// offered holds the VOI transforms that the object has. If none shows detail, stretched is set and
	// voi spans the frame's own values.
	offered   []transform
	stretched bool
	// extent is the range of modality values that a stretch spans.
	extent interval
	// samples is the result of probe.
	samples []float64
	// shutter is nil unless a corrected pipeline hides a part of the frame.
	shutter *shutter
}

// shown reports whether a stored value is part of the image. Padding, NaN and infinities are not.
func (g *greyscale) shown(stored float64) bool {
	return (stored < g.padLow || stored > g.padHigh) && !math.IsInf(stored, 0)
}

// level returns the display level of a stored value.
func (g *greyscale) level(stored float64) uint8 {
	if !g.shown(stored) {
		return 0
	}
	level := uint8(clamp(255*g.voi(g.modality(stored)), 255) + 0.5)
	if g.inverse {
		return 255 - level
	}
	return level
}

// greyscale builds the plain pipeline for a frame, with the first VOI transform that shows detail in it.
func (o *Object) greyscale(r *raster, frame int) (*greyscale, error) {
	// MONOCHROME1 comes with the shape INVERSE (PS3.3 C.8.11.3.1.2): they are one inversion, not two.
	inverse := o.photometric() == "MONOCHROME1" || o.Text(tag.PresentationLUTShape) == "INVERSE"
	g := &greyscale{inverse: inverse}
	g.padLow, g.padHigh = o.padding(r)
	var err error
	g.modality, err = modalityTransform(o.forFrame(frame, tag.PixelValueTransformationSequence), r.signed)
	if err != nil {
		return nil, err
	}
	g.samples = g.probe(r)
	signedInput := r.signed && !o.Has(tag.ModalityLUTSequence) || g.modality(0) < 0
	g.offered = voiTransforms(o.forFrame(frame, tag.FrameVOILUTSequence), signedInput)
	for _, voi := range g.offered {
		if showsDetail(voi, g.samples) {
			g.voi = voi
			return g, nil
		}
	}
	g.extent = g.extentWithin(r, everyValue)
	g.voi = g.extent.stretch()
	g.stretched = true
	return g, nil
}

// forFrame returns the functional group that applies to a frame of an enhanced
// image (PS3.3 C.7.6.16), or else the data set itself.
func (o *Object) forFrame(frame int, group tag.Tag) Dataset {
	perFrame := o.itemAt(tag.PerFrameFunctionalGroupsSequence, frame)
	shared := o.Item(tag.SharedFunctionalGroupsSequence)
	for _, groups := range []Dataset{perFrame, shared} {
		if groups.Has(group) {
			return groups.Item(group)
		}
	}
	return o.Dataset
}

// padding returns the range of stored values that are no part of the image (PS3.3 C.7.5.1.1.2).
// If there is no padding, the range is empty.
func (o *Object) padding(r *raster) (low, high float64) {
	for _, tags := range [][2]tag.Tag{
		{tag.PixelPaddingValue, tag.PixelPaddingRangeLimit},
		{tag.FloatPixelPaddingValue, tag.FloatPixelPaddingRangeLimit},
		{tag.DoubleFloatPixelPaddingValue, tag.DoubleFloatPixelPaddingRangeLimit},
	} {
		value := o.floatOr(tags[0], math.NaN())
		limit := o.floatOr(tags[1], value)
		if !finite(value) || !finite(limit) {
			continue
		}
		if r.signed && !r.float {
			// A device may write the padding of signed pixels as US, so read its 16 bits as signed.
			value, limit = float64(int16(int(value))), float64(int16(int(limit)))
		}
		return min(value, limit), max(value, limit)
	}
	return noPadding()
}

func noPadding() (low, high float64) { return math.Inf(1), math.Inf(-1) }

// modalityTransform reads the Modality LUT module (PS3.3 C.11.1).
func modalityTransform(ds Dataset, signed bool) (transform, error) {
	item := ds.Item(tag.ModalityLUTSequence)
	if item.Has(tag.LUTData) {
		table, err := itemLUT(item, signed)
		return table.at, err
	}
	slope := cmp.Or(ds.floatOr(tag.RescaleSlope, 1), 1) // a slope of 0 is taken for 1
	intercept := ds.floatOr(tag.RescaleIntercept, 0)
	return func(v float64) float64 { return v*slope + intercept }, nil
}

// voiTransforms lists the first few tables, then windows, of the VOI LUT module
// (PS3.3 C.11.2). They are alternatives, so a damaged one is left out.
func voiTransforms(ds Dataset, signedInput bool) (transforms []transform) {
	const few = 4
	for i := range few {
		table, err := itemLUT(ds.itemAt(tag.VOILUTSequence, i), signedInput)
		if err == nil {
			top := table.top()
			transforms = append(transforms, func(v float64) float64 { return table.at(v) / top })
		}
	}
	centres := ds.Floats(tag.WindowCenter)
	widths := ds.Floats(tag.WindowWidth)
	for i := range min(len(centres), len(widths), few) {
		if widths[i] > 0 {
			transforms = append(transforms, window(ds.Text(tag.VOILUTFunction), centres[i], widths[i]))
		}
	}
	return transforms
}

// window returns the transform for a window's centre and width (PS3.3 C.11.2.1.2 and C.11.2.1.3).
func window(function string, centre, width float64) transform {
	function = strings.ToUpper(function)
	if function == "SIGMOID" {
		return func(v float64) float64 { return 1 / (1 + math.Exp(-4*(v-centre)/width)) }
	}
	if function != "LINEAR_EXACT" && width > 1 {
		centre, width = centre-0.5, width-1
	}
	return func(v float64) float64 { return (v-centre)/width + 0.5 }
}

// probeSide is the least number of samples along each side of a frame that is large enough.
const probeSide = 32

// probe returns the modality values on a coarse grid over what is shown of the frame.
func (g *greyscale) probe(r *raster) []float64 {
	probe := make([]float64, 0, 4*probeSide*probeSide)
	stepX, stepY := max(1, r.width/probeSide), max(1, r.height/probeSide)
	visible := []span{{first: 0, end: r.width}}
	for y := stepY / 2; y < r.height; y += stepY {
		if g.shutter != nil {
			visible = g.shutter.visible(y)
		}
		cell := r.cells(y)
		for x := stepX / 2; x < r.width; x += stepX {
			v := r.value(cell(x))
			if g.shown(v) && !isHidden(visible, x) {
				probe = append(probe, g.modality(v))
			}
		}
	}
	return probe
}

// leastSpan is the least share of the display's range that a VOI transform must give the image.
const leastSpan = 0.1

// showsDetail is false for a VOI transform that was meant for other pixels: one
// that clips nearly all of the image, or squeezes it into a few levels.
func showsDetail(voi transform, probe []float64) bool {
	const leastUnclipped = 0.01 // as a share of the pixels
	low := math.Inf(1)
	high := math.Inf(-1)
	unclipped := 0.0
	for _, v := range probe {
		v = clamp(voi(v), 1)
		low, high = min(low, v), max(high, v)
		if v > 0.5/255 && v < 254.5/255 {
			unclipped++
		}
	}
	return high-low >= leastSpan && unclipped >= leastUnclipped*float64(len(probe))
}

// An interval is a range of modality values, with both its ends.
type interval struct{ low, high float64 }

var (
	everyValue = interval{low: math.Inf(-1), high: math.Inf(1)}
	noValue    = interval{low: math.Inf(1), high: math.Inf(-1)}
)

func (i interval) width() float64 { return i.high - i.low }

// include widens the interval as far as a value.
func (i *interval) include(v float64) {
	if v < i.low {
		i.low = v
	}
	if v > i.high {
		i.high = v
	}
}

// stretch maps the interval's least value to 0 and its greatest to 1.
func (i interval) stretch() transform {
	return func(v float64) float64 { return (v - i.low) / i.width() }
}

// extentWithin returns the least and the greatest of the modality values that are shown and lie within some bounds.
func (g *greyscale) extentWithin(r *raster, bounds interval) interval {
	extent := noValue
	include := func(stored float64) {
		if !g.shown(stored) {
			return
		}
		v := g.modality(stored)
		if v >= bounds.low && v <= bounds.high {
			extent.include(v)
		}
	}
	r.eachValue(g.shutter, include)
	return extent
}

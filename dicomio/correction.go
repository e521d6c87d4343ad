package dicomio

import (
	"math"
	"slices"

	"github.com/suyashkumar/dicom/pkg/tag"
)

// The plain pipeline of greyscale.go leaves some frames blank, or shows what a viewer would hide. This file corrects
// those. It is a stage of its own so that it changes no other frame, and so that [Rendering.Uncorrected] can be had.

// corrected returns the pipeline that a frame needs in place of the plain one, or nil if the plain one does well.
func (o *Object) corrected(plain *greyscale, r *raster, frame int) *greyscale {
	g := *plain
	g.shutter = o.shutter(r, frame)
	if g.paddingHidesAll(r) {
		g.padLow, g.padHigh = noPadding()
	}
	samePixels := g.shutter == nil && g.padLow == plain.padLow
	if !samePixels {
		g.samples = g.probe(r)
	}
	var picture histogram
	// A CT's window is meant to pick the few tones of one tissue, which an empty histogram lets it do.
	if o.Text(tag.Modality) != "CT" {
		picture = pictureIn(g.samples)
	}
	if samePixels && !plain.stretched && picture.isShownBy(plain.voi) {
		return nil
	}

	for _, voi := range g.offered {
		if showsDetail(voi, g.samples) && picture.isShownBy(voi) {
			g.voi = voi
			g.stretched = false
			return &g
		}
	}
	alreadyStretched := samePixels && plain.stretched
	if !alreadyStretched {
		g.extent = g.extentWithin(r, everyValue)
	}
	hasOutliers := picture.isDwarfedBy(g.extent)
	if alreadyStretched && !hasOutliers {
		return nil
	}
	if hasOutliers {
		// The probe has missed the picture's rarest values, which lie near the others.
		margin := picture.width()
		g.extent = g.extentWithin(r, interval{low: picture.low - margin, high: picture.high + margin})
	}
	g.voi = g.extent.stretch()
	g.stretched = true
	return &g
}

// paddingHidesAll reports whether the range of padding values is so wide that it leaves next to no pixels.
func (g *greyscale) paddingHidesAll(r *raster) bool {
	const fewSamples = probeSide * probeSide / 100
	isProbedInFull := min(r.width, r.height) >= probeSide
	return g.padLow < g.padHigh && isProbedInFull && len(g.samples) < fewSamples
}

const (
	histogramBins = 64
	// leastSamples is how many it takes to tell outliers from the picture.
	leastSamples = 256
	// leastPictureShare is the least part of a range that the picture must span, or else outliers have set that range.
	leastPictureShare = 0.25
)

// A histogram counts samples of a frame's modality values. It is empty if they are too few or all the same.
type histogram struct {
	interval
	counts  [histogramBins]int
	samples int
	// lacksOutliers tells that some samples were left out as no part of the picture.
	lacksOutliers bool
}

func histogramOf(samples []float64) (h histogram) {
	extent := noValue
	for _, v := range samples {
		extent.include(v)
	}
	scale := histogramBins / extent.width()
	if !finite(extent.width()) || !finite(scale) {
		return h
	}
	h.interval = extent
	h.samples = len(samples)
	for _, v := range samples {
		bin := int(clamp((v-h.low)*scale, histogramBins-1))
		h.counts[bin]++
	}
	return h
}

// pictureIn returns the histogram of the samples that show the picture. That is all of them, unless hot pixels,
// burned-in text or undeclared padding lie far from the rest.
func pictureIn(samples []float64) histogram {
	if len(samples) < leastSamples {
		return histogram{}
	}
	all := histogramOf(samples)
	if all.samples == 0 || all.isWellSpread() {
		return all
	}
	sorted := slices.Sorted(slices.Values(samples))
	bulk := histogramOf(withoutTails(withoutEndValues(withoutTails(sorted))))
	if !bulk.isDwarfedBy(all.interval) {
		return all
	}
	bulk.lacksOutliers = true
	return bulk
}

// tailShare is the share of the samples, at either end, that may be stray pixels.
const tailShare = 0.01

// withoutTails leaves out the few least and greatest of some sorted samples.
func withoutTails(sorted []float64) []float64 {
	tail := int(tailShare * float64(len(sorted)))
	return sorted[tail : len(sorted)-tail]
}

// withoutEndValues leaves out every sample that equals the least or the greatest. Padding has one value, and may fill
// most of a frame.
func withoutEndValues(sorted []float64) []float64 {
	least, greatest := sorted[0], sorted[len(sorted)-1]
	return slices.DeleteFunc(sorted, func(v float64) bool { return v == least || v == greatest })
}

// isWellSpread reports whether so many bins are well filled that no outliers can dwarf them.
// That holds for most frames, and spares sorting their samples.
func (h *histogram) isWellSpread() bool {
	filled := 0
	for _, count := range &h.counts {
		if float64(count) > tailShare*float64(h.samples) {
			filled++
		}
	}
	return filled > leastPictureShare*histogramBins
}

// isDwarfedBy reports whether the samples span only a small part of a range.
func (h *histogram) isDwarfedBy(extent interval) bool {
	return h.samples > 0 && h.width() < leastPictureShare*extent.width()
}

// isShownBy is false for a VOI transform that loses most of the picture's tones, as an 8-bit window does on 12 bits.
//
// A sound window may well clip most of the pixels, such as the air round a hand, but those have few tones.
// So no bin weighs more than it would if the samples were spread evenly.
func (h *histogram) isShownBy(voi transform) bool {
	const (
		mostLostShare = 0.6
		halfLevel     = 0.5 / 255
	)
	darkEnd := clamp(voi(h.low), 1)
	brightEnd := clamp(voi(h.high), 1)
	if h.lacksOutliers && math.Abs(brightEnd-darkEnd) < leastSpan {
		return false
	}
	var total, lost int
	for bin, count := range &h.counts {
		weight := min(count, h.samples/histogramBins)
		middle := h.low + (float64(bin)+0.5)*h.width()/histogramBins
		level := clamp(voi(middle), 1)
		total += weight
		if math.Abs(level-darkEnd) < halfLevel || math.Abs(level-brightEnd) < halfLevel {
			lost += weight
		}
	}
	return float64(lost) <= mostLostShare*float64(total)
}

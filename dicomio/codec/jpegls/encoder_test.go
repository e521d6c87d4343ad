package jpegls

import (
	"math/rand/v2"
	"slices"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/entropy"
	"example.com/akin/dicomio/codec/internal/jpegtest"
	"example.com/akin/dicomio/codec/internal/marker"
)

// encoder follows T.87 Annex A step by step, in its names. It shares with the
// decoder only the parameters and the table J, which other encoders' streams check.
type encoder struct {
	parameters
	*jpegtest.Writer
	frame       *codec.Frame // samples become what a decoder reconstructs
	A, B, C, N  [367]int
	Nn          [367]int
	runIndex    [marker.MaxComponents]int
	intervalTop int
}

// randomStream codes a patchwork with random options, and returns the frame that a decoder must give.
func randomStream(rng *rand.Rand, width, height int) ([]byte, *codec.Frame) {
	componentCount := 1 + rng.IntN(2)*rng.IntN(4)
	precision := 2 + rng.IntN(15)
	f := jpegtest.Patchwork(rng, width, height, componentCount, precision)
	w := &jpegtest.Writer{Stuffing: entropy.ZeroBit, Fill: rng.IntN(2)}
	w.FrameHeader(marker.SOF55, *f)
	preset := parameters{maxVal: 1<<f.Precision - 1}
	if rng.IntN(3) == 0 {
		preset.maxVal = 1 + rng.IntN(preset.maxVal)
		for i, v := range f.Samples {
			f.Samples[i] = min(v, uint16(preset.maxVal))
		}
	}
	// Half of the streams are lossless. Of the others, half have a small NEAR.
	lossy := rng.IntN(2)
	largestNear := min(preset.maxVal/2, []int{3, 255}[rng.IntN(2)])
	near := lossy * rng.IntN(largestNear+1)
	if rng.IntN(3) == 0 {
		preset.reset = 3 + rng.IntN(max(255, preset.maxVal)-2)>>rng.IntN(8)
	}
	if rng.IntN(3) == 0 {
		for i := range preset.thresholds {
			preset.thresholds[i] = near + 1 + rng.IntN(preset.maxVal-near)>>rng.IntN(12)
		}
		slices.Sort(preset.thresholds[:])
	}
	t := preset.thresholds
	w.Marker(marker.LSE, append([]byte{lsePreset}, jpegtest.Words(preset.maxVal, t[0], t[1], t[2], preset.reset)...)...)
	interval := rng.IntN(2) * rng.IntN(9)
	w.Marker(marker.DRI, append(make([]byte, rng.IntN(3)), jpegtest.Words(interval)...)...)

	for _, components := range jpegtest.Scans(f.Components, 1+rng.IntN(4)) {
		interleave := min(len(components)-1, 1+rng.IntN(2))
		w.ScanHeader(components, 0, near, interleave, 0)
		p, err := preset.forScan(&marker.Scan{Ss: near}, f.Precision)
		if err != nil {
			panic(err)
		}
		var e *encoder
		for y := range height {
			if w.Restart(y, interval) {
				e = &encoder{parameters: p, Writer: w, frame: f, intervalTop: y}
				for q := range e.A {
					e.A[q] = max(2, (p.errRange+32)/64)
					e.N[q] = 1
				}
			}
			componentsTogether := 1
			if interleave == interleaveSample {
				componentsTogether = len(components)
			}
			for together := range slices.Chunk(components, componentsTogether) {
				for x := 0; x < width; {
					x = e.pixel(together, x, y)
				}
			}
		}
	}
	w.Marker(marker.EOI)
	return w.Stream, f
}

func (e *encoder) sample(c, x, y int) *uint16 {
	return &e.frame.Samples[(y*e.frame.Width+x)*e.frame.Components+c]
}

// at returns a sample, and extends the image beyond its edges as the standard does.
func (e *encoder) at(c, x, y int) int {
	if x < 0 {
		x, y = 0, y-1
	}
	if y < e.intervalTop {
		return 0
	}
	return int(*e.sample(c, min(x, e.frame.Width-1), y))
}

func (e *encoder) context(c, x, y int) int {
	ra := e.at(c, x-1, y)
	rb := e.at(c, x, y-1)
	rc := e.at(c, x-1, y-1)
	rd := e.at(c, x+1, y-1)
	return 81*int(e.quantise(rd-rb)) + 9*int(e.quantise(rb-rc)) + int(e.quantise(rc-ra))
}

// pixel codes the pixel at x, or the run that starts there, and returns the next position.
func (e *encoder) pixel(components []int, x, y int) int {
	if slices.ContainsFunc(components, func(c int) bool { return e.context(c, x, y) != 0 }) {
		for _, c := range components {
			e.regular(c, x, y)
		}
		return x + 1
	}
	count := 0
	index := &e.runIndex[components[0]]
	differs := func(c int) bool { return abs(e.at(c, x, y)-e.at(c, x-1, y)) > e.near }
	for x < e.frame.Width && !slices.ContainsFunc(components, differs) {
		for _, c := range components {
			*e.sample(c, x, y) = uint16(e.at(c, x-1, y))
		}
		x++
		count++
	}
	for count >= 1<<runOrders[*index] {
		e.Bits(1, 1)
		count -= 1 << runOrders[*index]
		*index = min(*index+1, 31)
	}
	if x == e.frame.Width {
		e.Bits(1, min(count, 1))
		return x
	}
	j := int(runOrders[*index])
	e.Bits(count, j+1)
	for _, c := range components {
		e.interruption(c, x, y, e.codeLimit-j-1, len(components) == 1)
	}
	*index = max(*index-1, 0)
	return x + 1
}

// quantisedError returns the error to code, and replaces the sample by its reconstruction (A.4.4, A.4.5).
func (e *encoder) quantisedError(sample *uint16, px, sign int) int {
	errval := sign * (int(*sample) - px)
	if errval > 0 {
		errval = (errval + e.near) / e.step
	} else {
		errval = -(e.near - errval) / e.step
	}
	*sample = uint16(min(max(px+sign*errval*e.step, 0), e.maxVal))
	if errval < 0 {
		errval += e.errRange
	}
	if errval >= (e.errRange+1)/2 {
		errval -= e.errRange
	}
	return errval
}

func (e *encoder) order(q, a int) int {
	k := 0
	for e.N[q]<<k < a {
		k++
	}
	return k
}

func (e *encoder) golomb(value, k, limit int) {
	escape := limit - e.qbpp - 1
	if value>>k >= escape {
		e.Bits(1, escape+1)
		e.Bits(value-1, e.qbpp)
		return
	}
	e.Bits(1, value>>k+1)
	e.Bits(value, k)
}

func (e *encoder) count(q int) {
	if e.N[q] == e.reset {
		e.A[q] >>= 1
		e.B[q] >>= 1
		e.N[q] >>= 1
		e.Nn[q] >>= 1
	}
	e.N[q]++
}

func (e *encoder) regular(c, x, y int) {
	q := e.context(c, x, y)
	sign := 1
	if q < 0 {
		q = -q
		sign = -1
	}
	ra := e.at(c, x-1, y)
	rb := e.at(c, x, y-1)
	rc := e.at(c, x-1, y-1)
	px := ra + rb - rc
	if rc >= max(ra, rb) {
		px = min(ra, rb)
	} else if rc <= min(ra, rb) {
		px = max(ra, rb)
	}
	errval := e.quantisedError(e.sample(c, x, y), min(max(px+sign*e.C[q], 0), e.maxVal), sign)
	k := e.order(q, e.A[q])
	mapped := max(2*errval, -2*errval-1)
	if e.near == 0 && k == 0 && 2*e.B[q] <= -e.N[q] {
		mapped = max(2*errval+1, -2*(errval+1))
	}
	e.golomb(mapped, k, e.codeLimit)
	e.A[q] += abs(errval)
	e.B[q] += errval * e.step
	e.count(q)
	if e.B[q] <= -e.N[q] {
		e.B[q] = max(e.B[q]+e.N[q], -e.N[q]+1)
		e.C[q] = max(e.C[q]-1, -128)
	} else if e.B[q] > 0 {
		e.B[q] = min(e.B[q]-e.N[q], 0)
		e.C[q] = min(e.C[q]+1, 127)
	}
}

func (e *encoder) interruption(c, x, y, limit int, alone bool) {
	ra := e.at(c, x-1, y)
	rb := e.at(c, x, y-1)
	riType := 0
	px := rb
	sign := 1
	if alone && abs(ra-rb) <= e.near {
		riType = 1
		px = ra
	} else if ra > rb {
		sign = -1
	}
	q := 365 + riType
	errval := e.quantisedError(e.sample(c, x, y), px, sign)
	k := e.order(q, e.A[q]+riType*(e.N[q]>>1))
	mapped := 2*abs(errval) - riType
	positiveFirst := k == 0 && 2*e.Nn[q] < e.N[q]
	if (errval > 0 && positiveFirst) || (errval < 0 && !positiveFirst) {
		mapped--
	}
	e.golomb(mapped, k, limit)
	if errval < 0 {
		e.Nn[q]++
	}
	e.A[q] += (mapped + 1 - riType) >> 1
	e.count(q)
}

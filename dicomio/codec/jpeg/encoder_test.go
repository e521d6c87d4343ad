package jpeg

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/jpegtest"
	"example.com/akin/dicomio/codec/internal/marker"
)

// codeBook maps a symbol to its code and the code's length.
type codeBook map[byte][2]int

// writeRandomTable defines codes of random lengths, up to 16 bits, for the symbols.
func writeRandomTable(w *jpegtest.Writer, rng *rand.Rand, id byte, symbols []byte) codeBook {
	rng.Shuffle(len(symbols), func(i, j int) { symbols[i], symbols[j] = symbols[j], symbols[i] })
	book := codeBook{}
	counts := make([]byte, 16)
	code := 0
	length := 1
	for i, symbol := range symbols {
		// Lengthen the code at random, and whenever too few codes would be left for the symbols to come.
		for length < 16 {
			lengthen := rng.IntN(len(symbols)) < 8
			codesLeft := (1<<length - code - 1) << (16 - length)
			if !lengthen && codesLeft >= len(symbols)-i {
				break
			}
			code <<= 1
			length++
		}
		book[symbol] = [2]int{code, length}
		counts[length-1]++
		code++
	}
	w.Marker(marker.DHT, slices.Concat([]byte{id}, counts, symbols)...)
	return book
}

// write codes a value that follows a run of zeros (T.81 F.1.2).
func (b codeBook) write(w *jpegtest.Writer, run, value int) {
	size := bits.Len(uint(max(value, -value)))
	code := b[byte(run<<4|size)]
	w.Bits(code[0], code[1])
	if value < 0 {
		value--
	}
	w.Bits(value, size%16)
}

func symbolsBelow(n int) []byte {
	symbols := make([]byte, n)
	for i := range symbols {
		symbols[i] = byte(i)
	}
	return symbols
}

// randomLossless returns a lossless stream with random options, and the frame that it holds.
func randomLossless(rng *rand.Rand, width, height int) ([]byte, *codec.Frame) {
	componentCount := 1 + rng.IntN(4)
	precision := 2 + rng.IntN(15)
	f := jpegtest.Patchwork(rng, width, height, componentCount, precision)
	w := &jpegtest.Writer{Fill: rng.IntN(3)}
	header := *f
	useDNL := rng.IntN(4) == 0
	if useDNL {
		header.Height = 0
	}
	w.FrameHeader(marker.SOF3, header)
	for i, components := range jpegtest.Scans(f.Components, 1+rng.IntN(4)) {
		predictor := 1 + rng.IntN(7)
		shift := rng.IntN(2) * rng.IntN(f.Precision)
		rows := rng.IntN(4)
		books := map[int]codeBook{}
		for _, c := range components {
			books[c] = writeRandomTable(w, rng, byte(c), symbolsBelow(17))
		}
		w.Marker(marker.DRI, jpegtest.Words(rows*width)...)
		w.ScanHeader(components, 0x10, predictor, 0, shift)
		for y := range height {
			first := w.Restart(y, rows)
			for x := range width {
				for _, c := range components {
					at := func(x, y int) int { return int(f.Samples[(y*width+x)*f.Components+c] >> shift) }
					var prediction int
					switch {
					case first && x == 0:
						prediction = 1 << (f.Precision - shift - 1)
					case first:
						prediction = at(x-1, y)
					case x == 0:
						prediction = at(x, y-1)
					default:
						a := at(x-1, y)
						b := at(x, y-1)
						c := at(x-1, y-1)
						prediction = []int{a, b, c, a + b - c, a + (b-c)>>1, b + (a-c)>>1, (a + b) / 2}[predictor-1]
					}
					books[c].write(w, 0, int(int16(at(x, y)-prediction)))
					f.Samples[(y*width+x)*f.Components+c] = uint16(at(x, y) << shift)
				}
			}
		}
		if useDNL && i == 0 {
			w.Marker(marker.DNL, jpegtest.Words(height)...)
		}
	}
	w.Marker(marker.EOI)
	return w.Stream, f
}

// zigzagOrder lists the (u, v) of T.81 Figure A.6 by walking it.
func zigzagOrder() (order [64][2]int) {
	u := 0
	v := 0
	for k := range order {
		order[k] = [2]int{u, v}
		up := (u+v)%2 == 0
		switch {
		case up && u == 7, !up && u == 0 && v < 7:
			v++
		case up && v == 0, !up && v == 7:
			u++
		case up:
			u, v = u+1, v-1
		default:
			u, v = u-1, v+1
		}
	}
	return order
}

// cosines[u][x] is a factor of the inverse DCT as T.81 A.3.3 defines it.
var cosines = func() (table [8][8]float64) {
	for i := range 64 {
		u, x := i/8, i%8
		table[u][x] = math.Cos(float64((2*x+1)*u)*math.Pi/16) / 2
		if u == 0 {
			table[u][x] /= math.Sqrt2
		}
	}
	return table
}()

// dctEncoder writes random blocks for one component, and keeps the samples that they mean.
type dctEncoder struct {
	h, v       int
	dc, ac     codeBook
	prediction int
	samples    map[[2]int]float64
}

func (e *dctEncoder) writeBlock(w *jpegtest.Writer, rng *rand.Rand, quant []int, column, row int) {
	density := 1 + rng.IntN(30)
	run := 0
	for k, frequency := range zigzagOrder() {
		value := 0
		if k == 0 || rng.IntN(density) == 0 {
			value = rng.IntN(31) - 15
		}
		switch {
		case k == 0:
			e.dc.write(w, 0, value-e.prediction)
			e.prediction = value
		case value == 0:
			run++
			continue
		default:
			for ; run > 15; run -= 16 {
				e.ac.write(w, 15, 0)
			}
			e.ac.write(w, run, value)
			run = 0
		}
		for i := range 64 {
			x, y := i%8, i/8
			share := float64(value*quant[k]) * cosines[frequency[0]][x] * cosines[frequency[1]][y]
			e.samples[[2]int{8*column + x, 8*row + y}] += share
		}
	}
	if run > 0 {
		e.ac.write(w, 0, 0)
	}
}

// randomSequential returns a DCT stream of random coefficients with random
// options, and the frame that it holds, with subsampled components repeated.
func randomSequential(rng *rand.Rand, process byte, f codec.Frame, factors ...byte) ([]byte, *codec.Frame) {
	w := &jpegtest.Writer{Fill: rng.IntN(2)}
	w.FrameHeader(process, f, factors...)
	quant := make([]int, 64)
	for k := range quant {
		quant[k] = 1 + rng.IntN(1<<(f.Precision-6))
	}
	w.Marker(marker.DQT, append([]byte{0x10}, jpegtest.Words(quant...)...)...)
	encoders := make([]*dctEncoder, f.Components)
	hMax := 1
	vMax := 1
	for c := range encoders {
		e := &dctEncoder{h: int(factors[c] >> 4), v: int(factors[c] & 15), samples: map[[2]int]float64{}}
		e.dc = writeRandomTable(w, rng, byte(c), symbolsBelow(16))
		e.ac = writeRandomTable(w, rng, byte(0x10+c), symbolsBelow(250))
		encoders[c] = e
		hMax = max(hMax, e.h)
		vMax = max(vMax, e.v)
	}
	for _, components := range jpegtest.Scans(f.Components, 1+rng.IntN(4)) {
		interval := rng.IntN(4)
		w.Marker(marker.DRI, jpegtest.Words(interval)...)
		w.ScanHeader(components, 0x11, 0, 63*rng.IntN(2), 0)
		columns, rows := ceilDiv(f.Width, 8*hMax), ceilDiv(f.Height, 8*vMax)
		if len(components) == 1 {
			e := encoders[components[0]]
			columns = ceilDiv(f.Width*e.h, 8*hMax)
			rows = ceilDiv(f.Height*e.v, 8*vMax)
		}
		for unit := range columns * rows {
			restarted := w.Restart(unit, interval)
			for _, c := range components {
				e := encoders[c]
				if restarted {
					e.prediction = 0
				}
				h, v := e.h, e.v
				if len(components) == 1 {
					h = 1
					v = 1
				}
				for i := range h * v {
					e.writeBlock(w, rng, quant, unit%columns*h+i%h, unit/columns*v+i/h)
				}
			}
		}
	}
	w.Marker(marker.EOI)

	middle := float64(int(1) << (f.Precision - 1))
	for pixel := range f.Width * f.Height {
		for _, e := range encoders {
			level := e.samples[[2]int{pixel % f.Width * e.h / hMax, pixel / f.Width * e.v / vMax}]
			f.Samples = append(f.Samples, uint16(min(max(math.Round(level+middle), 0), 2*middle-1)))
		}
	}
	return w.Stream, &f
}

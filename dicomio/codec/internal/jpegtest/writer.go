package jpegtest

import (
	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/entropy"
	"example.com/akin/dicomio/codec/internal/marker"
)

// Writer builds a stream.
type Writer struct {
	Stream   []byte
	Stuffing entropy.Stuffing
	Fill     int  // fill bytes before each marker
	partial  byte // the bits of the byte being written
	used     int  // their number
}

// Words returns 16-bit fields.
func Words(values ...int) []byte {
	var b []byte
	for _, v := range values {
		b = append(b, byte(v>>8), byte(v))
	}
	return b
}

// Bits writes the low n bits of value as coded data.
func (w *Writer) Bits(value, n int) {
	for n--; n >= 0; n-- {
		w.partial = w.partial<<1 | byte(value>>n&1)
		w.used++
		if w.used < 8 {
			continue
		}
		w.Stream = append(w.Stream, w.partial)
		w.used = 0
		if w.partial == 0xFF && w.Stuffing == entropy.ZeroBit {
			w.Bits(0, 1)
		} else if w.partial == 0xFF {
			w.Stream = append(w.Stream, 0)
		}
	}
}

// Marker ends any coded data and writes a marker, with a segment if there is a body.
func (w *Writer) Marker(code byte, body ...byte) {
	padding := 1
	if w.Stuffing == entropy.ZeroBit {
		padding = 0
	}
	for w.used > 0 {
		w.Bits(padding, 1)
	}
	for range w.Fill + 1 {
		w.Stream = append(w.Stream, 0xFF)
	}
	w.Stream = append(w.Stream, code)
	if len(body) > 0 {
		w.Stream = append(w.Stream, Words(len(body)+2)...)
		w.Stream = append(w.Stream, body...)
	}
}

// FrameHeader starts a stream. Components have the IDs 0, 1, … and, unless
// given, the sampling factors 0x11.
func (w *Writer) FrameHeader(process byte, f codec.Frame, factors ...byte) {
	w.Marker(marker.SOI)
	body := []byte{byte(f.Precision)}
	body = append(body, Words(f.Height, f.Width)...)
	body = append(body, byte(f.Components))
	for c := range f.Components {
		body = append(body, byte(c), 0x11, 0)
		if factors != nil {
			body[len(body)-2] = factors[c]
		}
	}
	w.Marker(process, body...)
}

// ScanHeader starts a scan in which component c has the table selectors c·tables.
func (w *Writer) ScanHeader(components []int, tables, ss, se, al int) {
	body := []byte{byte(len(components))}
	for _, c := range components {
		body = append(body, byte(c), byte(c*tables))
	}
	w.Marker(marker.SOS, append(body, byte(ss), byte(se), byte(al))...)
}

// Restart writes the marker that is due before unit i, if one is, and reports
// whether unit i starts an interval. An interval of 0 never ends.
func (w *Writer) Restart(i, interval int) bool {
	due := i > 0 && interval > 0 && i%interval == 0
	if due {
		w.Marker(marker.RST0 + byte((i/interval-1)%8))
	}
	return due || i == 0
}

// Scans divides n components among scans of at most perScan.
func Scans(n, perScan int) [][]int {
	scans := make([][]int, (n+perScan-1)/perScan)
	for c := range n {
		scans[c/perScan] = append(scans[c/perScan], c)
	}
	return scans
}

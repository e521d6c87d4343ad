// Package marker reads the syntax that JPEG (ITU-T T.81, Annex B) and JPEG-LS
// (ITU-T T.87, Annex C) share: marker segments, frame headers and scan headers.
package marker

import (
	"bytes"
	"encoding/binary"

	"example.com/akin/dicomio/codec"
)

// The second bytes of markers (T.81 Table B.1, T.87 Table C.1).
const (
	TEM   = 0x01
	SOF0  = 0xC0 // baseline DCT
	SOF1  = 0xC1 // extended sequential DCT
	SOF2  = 0xC2 // progressive DCT
	SOF3  = 0xC3 // lossless
	DHT   = 0xC4
	SOF15 = 0xCF
	RST0  = 0xD0
	RST7  = 0xD7
	SOI   = 0xD8
	EOI   = 0xD9
	SOS   = 0xDA
	DQT   = 0xDB
	DNL   = 0xDC
	DRI   = 0xDD
	DHP   = 0xDE
	APP0  = 0xE0
	APP8  = 0xE8
	APP14 = 0xEE
	SOF55 = 0xF7 // JPEG-LS
	LSE   = 0xF8
	SOF57 = 0xF9 // JPEG-LS with the extensions of T.870
)

// endOfStream is the Code of the segment that stands for the end of the stream. No marker has it.
const endOfStream = 0

func isRestart(code byte) bool { return RST0 <= code && code <= RST7 }

// Segment is a marker and the bytes that follow its length field.
type Segment struct {
	Code byte
	Body []byte
}

// cursor is the unread part of a stream.
type cursor []byte

// next reads a segment. At the end of the stream it returns the Code endOfStream.
// Stray bytes between segments are skipped, as other decoders do.
func (c *cursor) next() (Segment, error) {
	for rest := *c; len(rest) >= 2; rest = rest[1:] {
		code := rest[1]
		isMarker := rest[0] == 0xFF && code != 0xFF && code > TEM
		if !isMarker || isRestart(code) {
			continue
		}
		rest = rest[2:]
		if code == SOI || code == EOI {
			*c = rest
			return Segment{Code: code}, nil
		}
		if len(rest) < 2 {
			break
		}
		n := int(binary.BigEndian.Uint16(rest))
		if n < 2 || n > len(rest) {
			return Segment{}, codec.Malformed("JPEG segment FF%02X declares %d bytes where %d are left", code, n, len(rest))
		}
		*c = rest[n:]
		return Segment{Code: code, Body: rest[2:n]}, nil
	}
	return Segment{}, nil
}

// codedData reads the entropy-coded data of a scan, restart markers included.
// After FF, a byte below firstCode is data.
func (c *cursor) codedData(firstCode byte) []byte {
	data := *c
	at := 0
	for {
		i := bytes.IndexByte(data[at:], 0xFF)
		if i < 0 || at+i+1 == len(data) {
			// With no marker to close the scan, trailing zeros may stand where
			// data was lost, and would decode to plausible samples.
			*c = nil
			return bytes.TrimRight(data, "\x00")
		}
		at += i + 1
		code := data[at]
		if code >= firstCode && code != 0xFF && !isRestart(code) {
			*c = data[at-1:]
			return data[:at-1]
		}
	}
}

// Uint reads a big-endian number of up to four bytes.
func Uint(field []byte) int {
	n := 0
	for _, b := range field {
		n = n<<8 | int(b)
	}
	return n
}

// SkipFill skips a marker's FF and the fill bytes that may precede it (T.81 B.1.1.2).
func SkipFill(data []byte) []byte {
	for len(data) > 0 && data[0] == 0xFF {
		data = data[1:]
	}
	return data
}

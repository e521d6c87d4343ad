// Package entropy reads the bits of a JPEG or JPEG-LS scan.
//
// The stuffing that keeps coded data from looking like markers is removed ahead
// of the decoder, a window at a time. A decoder's inner loop then needs only a
// bit position: no test for markers, for the end of the data or of an index.
package entropy

import (
	"bytes"
	"encoding/binary"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/marker"
)

// windowBytes is the size of the window. At 2¹⁶, any uint16 is a valid offset in it.
const windowBytes = 1 << 16

// Reach is the number of bits that may be read between two calls of [Reader.Fill].
const Reach = 8 * windowBytes / 4

// ErrShort reports a scan that holds fewer samples than its header promises.
var ErrShort = codec.Malformed("the JPEG data ends before the image does")

// Stuffing is what an encoder inserts after an FF byte.
type Stuffing bool

// JPEG inserts a zero byte (T.81 B.1.1.5), JPEG-LS a zero bit (T.87 A.1).
const (
	ZeroByte Stuffing = false
	ZeroBit  Stuffing = true
)

// Reader reads one scan. Bits past the end of the data have any value: reading
// them is safe, and the next Fill, Restart or Finish reports it.
type Reader struct {
	// Pos is the position of the next bit. A decoder advances it.
	Pos      uint
	end      uint   // position after the last bit in the window
	src      []byte // data not yet in the window
	stuffing Stuffing
	atMarker bool // src holds no more of this restart interval
	restarts int
	window   [windowBytes + 8]byte
}

// Start begins a scan.
func (r *Reader) Start(data []byte, stuffing Stuffing) {
	r.Pos = 0
	r.end = 0
	r.src = data
	r.stuffing = stuffing
	r.atMarker = false
	r.restarts = 0
}

// PeekBits is the number of valid bits that [Reader.Peek] returns.
const PeekBits = 57

// Peek returns the bits from pos on, the first in the highest place.
func (r *Reader) Peek(pos uint) uint64 {
	i := uint(uint16(pos >> 3))
	return binary.BigEndian.Uint64(r.window[i:i+8:i+8]) << (pos & 7)
}

// Window returns the unstuffed bytes whose bits Pos counts, so that assembly can read them.
func (r *Reader) Window() *[windowBytes + 8]byte { return &r.window }

// Bits reads a number of n bits.
func (r *Reader) Bits(n uint) int {
	// Shifting in two steps lets n be 0. The mask spares the compiler's test for a shift of 64 or more.
	v := r.Peek(r.Pos) >> 1 >> ((63 - n) & 63)
	r.Pos += n
	return int(v)
}

// Fill makes the next [Reach] bits available. It may change Pos.
func (r *Reader) Fill() error {
	if r.Pos+Reach <= r.end {
		return nil
	}
	return r.slide()
}

// slide drops the bytes that have been read from the window, and unstuffs more behind the rest.
func (r *Reader) slide() error {
	if r.Pos > r.end {
		return ErrShort
	}
	if r.atMarker {
		return nil
	}
	read := r.Pos / 8
	copy(r.window[:], r.window[read:(r.end+7)/8])
	r.Pos -= 8 * read
	r.end -= 8 * read
	// Filling little more than is needed leaves the cache to the decoder's tables.
	for !r.atMarker && r.end < Reach+Reach/4 {
		r.unstuff()
	}
	return nil
}

// unstuff moves the data up to and including the next FF into the window, or sets atMarker.
func (r *Reader) unstuff() {
	plain := r.src[:min(len(r.src), Reach/8)]
	i := bytes.IndexByte(plain, 0xFF)
	if i >= 0 {
		plain = plain[:i]
	}
	r.appendBytes(plain)
	r.src = r.src[len(plain):]
	if len(r.src) > 0 && r.src[0] != 0xFF {
		return
	}
	after := marker.SkipFill(r.src)
	switch {
	case len(after) > 0 && r.stuffing == ZeroByte && after[0] == 0: // FF 00 stands for FF
		r.appendBytes(r.src[:1])
		r.src = after[1:]
	case len(r.src) > 1 && r.stuffing == ZeroBit && r.src[1] < 0x80: // the byte after FF has 7 bits
		r.appendBytes([]byte{0xFF, r.src[1] << 1})
		r.end--
		r.src = r.src[2:]
	default:
		r.atMarker = true
	}
}

// appendBytes adds bytes at the end of the window, which need not be at a byte boundary.
func (r *Reader) appendBytes(data []byte) {
	out := r.window[r.end/8:]
	used := r.end & 7
	r.end += 8 * uint(len(data))
	if used == 0 {
		copy(out, data)
		return
	}
	// Carry holds the bits that belong at the top of the next word: at first, those already in the last byte.
	carry := uint64(out[0]&^(0xFF>>used)) << 56
	for ; len(data) >= 8; data, out = data[8:], out[8:] {
		word := binary.BigEndian.Uint64(data)
		binary.BigEndian.PutUint64(out, carry|word>>used)
		carry = word << ((64 - used) & 63)
	}
	var tail [8]byte
	copy(tail[:], data)
	binary.BigEndian.PutUint64(out, carry|binary.BigEndian.Uint64(tail[:])>>used)
}

// BadCode returns the error for bits at Pos that are no valid code.
func (r *Reader) BadCode() error {
	if r.Pos >= r.end {
		return ErrShort
	}
	return codec.Malformed("the JPEG data holds an invalid code")
}

// Slack is how many stray bytes real encoders leave when they flush a word.
const Slack = 4

// Finish ends a scan or a restart interval. Data left over shows that the
// decoder lost step with the encoder, so beyond padding (00 or FF) only slack
// bytes may remain.
func (r *Reader) Finish(slack int) error {
	for {
		if err := r.slide(); err != nil {
			return err
		}
		nextByte := (r.Pos + 7) &^ 7
		r.Pos = min(nextByte, r.end)
		for r.Pos+8 <= r.end {
			b := r.Bits(8)
			if b != 0 && b != 0xFF {
				slack--
			}
		}
		if slack < 0 {
			return codec.Malformed("the JPEG data holds more than the image that its header describes")
		}
		if r.atMarker {
			return nil
		}
	}
}

// Restart ends a restart interval and begins the next (T.81 E.2.4).
func (r *Reader) Restart() error {
	if err := r.Finish(Slack); err != nil {
		return err
	}
	rest := marker.SkipFill(r.src)
	if len(rest) == 0 {
		return ErrShort
	}
	want := marker.RST0 + byte(r.restarts%8)
	if rest[0] != want {
		return codec.Malformed("JPEG marker FF%02X stands where restart marker FF%02X should", rest[0], want)
	}
	r.Pos = 0
	r.end = 0
	r.src = rest[1:]
	r.atMarker = false
	r.restarts++
	return nil
}

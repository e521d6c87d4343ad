// Package deflate decompresses a DEFLATE stream (RFC 1951) that is wholly in memory.
//
// Go's inflaters read a stream a byte at a time, and write through a sliding window. Reading words and writing straight
// into the result is faster.
//
// On pixels, klauspost/compress takes 1.2 to 1.6 times as long.
package deflate

import (
	"encoding/binary"
	"errors"
	"io"
)

var (
	// ErrTooLarge reports a stream that holds more bytes than the limit.
	ErrTooLarge = errors.New("the inflated data passes its limit")

	errBlock    = errors.New("a block's header is invalid")
	errCode     = errors.New("a Huffman code is invalid")
	errDistance = errors.New("a match starts before the data does")
)

// These are the types of block (RFC 1951 3.2.3).
const (
	storedBlock = iota
	fixedBlock
	dynamicBlock
)

// decoder is the state of one stream.
type decoder struct {
	src []byte
	// pos is the number of bits that have been read. Those past the end of src read as zeros.
	pos uint
	// dst holds the written bytes of the result, and then room for more. Its length is at most limit.
	dst     []byte
	written int
	limit   int
}

// Decode returns the bytes of the stream at the start of src, of which there may be at most limit.
// It starts with room for the expected number, and grows that as needed.
func Decode(src []byte, expected, limit int) ([]byte, error) {
	d := &decoder{src: src, dst: make([]byte, min(expected, limit)), limit: limit}
	dynamic := new(codes)
	for isLast := false; !isLast; {
		isLast = d.bits(1) == 1
		err := d.block(dynamic)
		if d.isPastEnd() {
			return nil, io.ErrUnexpectedEOF
		}
		if err != nil {
			return nil, err
		}
	}
	return d.dst[:d.written], nil
}

// block decodes a block from its type on. If the block defines its own codes, they overwrite dynamic.
func (d *decoder) block(dynamic *codes) error {
	switch d.bits(2) {
	case storedBlock:
		return d.copyStored()
	case fixedBlock:
		return d.symbols(fixedCodes())
	case dynamicBlock:
		if err := d.readCodes(dynamic); err != nil {
			return err
		}
		return d.symbols(dynamic)
	}
	return errBlock
}

// copyStored copies a block that is not compressed (RFC 1951 3.2.4).
func (d *decoder) copyStored() error {
	d.pos = (d.pos + 7) &^ 7
	length := d.bits(16)
	complement := d.bits(16)
	if length != complement^0xffff {
		return errBlock
	}
	start := d.pos / 8
	d.pos += 8 * uint(length)
	if d.isPastEnd() {
		return io.ErrUnexpectedEOF
	}
	if err := d.makeRoom(length); err != nil {
		return err
	}
	d.written += copy(d.dst[d.written:], d.src[start:][:length])
	return nil
}

// makeRoom grows dst, if n more bytes do not fit.
func (d *decoder) makeRoom(n int) error {
	needed := d.written + n
	if needed <= len(d.dst) {
		return nil
	}
	if needed > d.limit {
		return ErrTooLarge
	}
	grown := make([]byte, min(2*needed, d.limit))
	copy(grown, d.dst[:d.written])
	d.dst = grown
	return nil
}

func (d *decoder) isPastEnd() bool { return d.pos > 8*uint(len(d.src)) }

// peek returns at least the next 57 bits, the first in the lowest place.
func (d *decoder) peek() uint64 {
	rest := d.src[min(d.pos/8, uint(len(d.src))):]
	if len(rest) < 8 {
		var padded [8]byte
		copy(padded[:], rest)
		rest = padded[:]
	}
	return binary.LittleEndian.Uint64(rest) >> (d.pos % 8)
}

// bits reads a number of n bits.
func (d *decoder) bits(n uint) int {
	value := d.peek() & (1<<n - 1)
	d.pos += n
	return int(value)
}

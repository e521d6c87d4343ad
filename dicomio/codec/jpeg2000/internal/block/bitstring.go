package block

import (
	"encoding/binary"
	"math/bits"
)

// stringBytes has room for all that a block can read: 32 bits a sample.
const stringBytes = 4 * MaxArea

// bitString is a segment with its stuffed bits taken out, so that it can be read
// anywhere with one load. The first bit is the least significant of the first byte.
type bitString struct {
	bytes [stringBytes + 16]byte
	// end is the offset of a word of the filling, which is what every read past the segment sees.
	end uint
	// next is the position of the next call to bit.
	next uint
}

// peek returns at least 57 bits from a position on. The remainder below only spares the bounds check.
func (s *bitString) peek(position uint) uint64 {
	i := min(position>>3, s.end) % stringBytes
	return binary.LittleEndian.Uint64(s.bytes[i:i+8]) >> (position & 7)
}

func (s *bitString) bit() uint64 {
	s.next++
	return s.peek(s.next-1) & 1
}

// packer appends bits to a bitString.
type packer struct {
	at      uint   // the offset of the first byte that is not complete
	pending uint64 // the bits of that byte so far
	count   uint   // their number
}

// put appends the n ≤ 56 bits of value.
func (p packer) put(s *bitString, value uint64, n uint) packer {
	word := p.pending | value<<(p.count&7)
	i := p.at % stringBytes
	binary.LittleEndian.PutUint64(s.bytes[i:i+8], word)
	n += p.count
	return packer{at: p.at + n>>3, pending: word >> (n & 56), count: n & 7}
}

// finish follows the bits with a filling of all zeros or all ones.
func (s *bitString) finish(p packer, filling uint64) {
	s.end = p.at + 1
	s.next = 0
	binary.LittleEndian.PutUint64(s.bytes[p.at:], p.pending|filling<<p.count)
	binary.LittleEndian.PutUint64(s.bytes[s.end:], filling)
}

const (
	// These are the two fillings.
	zeros = 0
	ones  = 1<<64 - 1

	longestSegment = stringBytes - 8
	sevenBytes     = 1<<56 - 1
)

// unstuffBypass loads a raw segment of T.800 D.6, whose bytes start at the most significant bit.
func (s *bitString) unstuffBypass(data []byte) {
	var p packer
	var stuffed uint
	for _, b := range data[:min(len(data), longestSegment)] {
		p = p.put(s, uint64(bits.Reverse8(b)>>stuffed), 8-stuffed)
		stuffed = (uint(b) + 1) >> 8 // 1 after 0xFF, and otherwise 0
	}
	s.finish(p, ones)
}

// unstuffForward loads a MagSgn or SigProp stream, in which a byte after 0xFF has 7 bits (T.814 7.1.2, 7.1.5).
func (s *bitString) unstuffForward(data []byte, filling uint64) {
	var p packer
	var stuffed uint
	data = data[:min(len(data), longestSegment)]
	for len(data) > 0 {
		// Seven bytes are taken at once if none of them is 0xFF.
		if len(data) >= 8 && stuffed == 0 {
			word := binary.LittleEndian.Uint64(data) & sevenBytes
			if !hasFF(word) {
				p = p.put(s, word, 56)
				data = data[7:]
				continue
			}
		}
		for _, b := range data[:min(len(data), 7)] {
			p = p.put(s, uint64(b&(0xFF>>stuffed)), 8-stuffed)
			stuffed = (uint(b) + 1) >> 8 // 1 after 0xFF, and otherwise 0
		}
		data = data[min(len(data), 7):]
	}
	s.finish(p, filling)
}

// unstuffBackward loads a VLC or MagRef stream, from its last byte to its first. A byte has
// 7 bits if they are all set and the one read before it is above 0x8F (T.814 7.1.4, 7.1.6).
func (s *bitString) unstuffBackward(p packer, data []byte, before byte) {
	data = data[max(0, len(data)-longestSegment):]
	for i := len(data); i > 0; {
		// Seven bytes are taken at once if none of them has all its low 7 bits set.
		if i >= 8 {
			word := binary.BigEndian.Uint64(data[i-8:]) & sevenBytes
			if !hasFF(word | 0x80808080808080) {
				p = p.put(s, word, 56)
				i -= 7
				before = byte(word >> 48)
				continue
			}
		}
		i--
		b := data[i]
		if b&0x7F == 0x7F && before > 0x8F {
			p = p.put(s, 0x7F, 7)
		} else {
			p = p.put(s, uint64(b), 8)
		}
		before = b
	}
	s.finish(p, zeros)
}

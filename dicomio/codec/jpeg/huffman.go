package jpeg

import (
	"math/bits"

	"example.com/akin/dicomio/codec"
)

// The classes of Huffman table. Lossless scans use the first.
const (
	classDC = 0
	classAC = 1
)

// huffmanSpec is a table as a DHT segment gives it (T.81 B.2.4.2).
type huffmanSpec struct {
	counts  []byte // of the codes of 1 to 16 bits
	symbols []byte
}

// defineHuffman reads a DHT segment. Each table in it has a byte for its class and destination,
// 16 counts, and then its symbols.
func (d *decoder) defineHuffman(body []byte) error {
	for len(body) > 16 {
		class := body[0] >> 4
		id := body[0] & 15
		counts := body[1:17]
		total := 0
		free := 1 // the codes that are still unused; it goes negative if the counts ask for too many
		for _, n := range counts {
			total += int(n)
			free = 2*free - int(n)
		}
		if class > 1 || id > 3 || free < 0 || total > 256 || 17+total > len(body) {
			return codec.Malformed("JPEG Huffman table %02X is invalid", body[0])
		}
		d.huffman[class][id] = &huffmanSpec{counts: counts, symbols: body[17 : 17+total]}
		body = body[17+total:]
	}
	return nil
}

// A token tells how to read a Huffman code together with the additional bits
// after it (T.81 F.2.2.1). The first of those bits is the sign, so a token is
// chosen by the code and one bit more, and the value then needs no branch.
type token struct {
	length uint8  // of the code and its additional bits; 0 if there is no such token
	step   uint8  // for an AC coefficient, the zeros before it plus one, or endOfBlock
	mask   uint16 // selects the additional bits
	offset int32  // added to them gives the value
}

// endOfBlock is the step of an EOB token. It leads further than any run of zeros can, so that
// the end of a block can be told from a run that overflows it.
const endOfBlock = 128

// take returns the value of the token at the top of w, and w moved past it.
// The bits that have been read come back in at the bottom.
func (t *token) take(w uint64) (value int32, rest uint64) {
	w = bits.RotateLeft64(w, int(t.length))
	return int32(uint16(w)&t.mask) + t.offset, w
}

const (
	// lookupBits is the number of bits that index the table of short tokens. A token is short
	// if its code and its sign fit in them.
	lookupBits = 11
	// maxToken is the length of the longest token: a 16-bit code with 15 additional bits.
	maxToken = 31
)

// huffmanTable decodes the tokens of one table.
type huffmanTable struct {
	short [1 << lookupBits]token
	*huffmanSpec
	class int
}

func (d *decoder) newHuffmanTable(class, id int) (*huffmanTable, error) {
	if id > 3 || d.huffman[class][id] == nil {
		return nil, codec.Malformed("a JPEG scan uses Huffman table %d%d, which is not defined", class, id)
	}
	h := &huffmanTable{huffmanSpec: d.huffman[class][id], class: class}
	// Codes count upwards (T.81 Annex C), so they fill the table from its start.
	free := h.short[:]
	symbols := h.symbols
	for length := 1; length < lookupBits; length++ {
		for range h.counts[length-1] {
			for sign := range uint64(2) {
				t := h.token(symbols[0], length, sign)
				span := 1 << (lookupBits - length - 1)
				for i := range span {
					free[i] = t
				}
				free = free[span:]
			}
			symbols = symbols[1:]
		}
	}
	return h, nil
}

// token describes a symbol whose code has the given length and is followed by the bit sign.
func (h *huffmanTable) token(symbol byte, length int, sign uint64) token {
	size := symbol
	step := uint8(0)
	switch {
	case h.class == classAC:
		size = symbol & 15
		step = symbol>>4 + 1
		const sixteenZeros = 0xF0 // ZRL
		if size == 0 && symbol != sixteenZeros {
			step = endOfBlock
		}
	case size == 16: // has no additional bits (T.81 H.1.2.2)
		return token{length: uint8(length), offset: 32768}
	case size > 16:
		return token{}
	}
	t := token{length: uint8(length) + size, step: step, mask: 1<<size - 1}
	if sign == 0 { // the value is negative
		t.offset = -int32(t.mask)
	}
	return t
}

// lookup returns the token at the top of w, if it is a short one.
func (h *huffmanTable) lookup(w uint64) *token { return &h.short[w>>(64-lookupBits)] }

// search finds any token at the top of w, one code length at a time (T.81 F.2.2.3).
func (h *huffmanTable) search(w uint64) token {
	first := 0 // the first code of the current length
	index := 0 // the place of its symbol
	for i, count := range h.counts {
		length := i + 1
		n := int(w>>(64-length)) - first
		if n < int(count) {
			sign := w << length >> 63
			return h.token(h.symbols[index+n], length, sign)
		}
		index += int(count)
		first = (first + int(count)) << 1
	}
	return token{}
}

// readToken reads one token of any length.
func (d *decoder) readToken(h *huffmanTable) (value int32, step uint, err error) {
	w := d.bits.Peek(d.bits.Pos)
	t := *h.lookup(w)
	if t.length == 0 {
		t = h.search(w)
		if t.length == 0 {
			return 0, 0, d.bits.BadCode()
		}
	}
	d.bits.Pos += uint(t.length)
	value, _ = t.take(w)
	return value, uint(t.step), nil
}

package deflate

import (
	"math/bits"
	"slices"
	"sync"
)

const (
	// longestCode is the most bits that a Huffman code has.
	longestCode = 15
	// lookupBits is the number of bits that index a table. A code is short if it fits in them.
	lookupBits = 11

	// These are the sizes of the alphabets (RFC 1951 3.2.5). The fixed codes have two more symbols that mean nothing.
	lengthSymbols   = 286
	distanceSymbols = 30
	fixedLengths    = lengthSymbols + 2
	fixedDistances  = distanceSymbols + 2
)

// A token tells what a code means. From the lowest byte up, it holds the number of bits in the code and the extra bits
// after it, the length of the code alone with the token's kind above it, and 16 bits of value. The extra bits are added
// to the value. The zero token stands for a code that is not short, or that means nothing.
type token uint32

// These are the kinds of token.
const (
	// A literal is a byte, or a symbol of the code that describes the other two.
	literal token = 1 << (13 + iota)
	// A number is the length or the distance of a match.
	number
	endOfBlock
)

func newToken(kind token, value, extraBits int) token { return kind | token(value<<16|extraBits) }

// withCode returns the token for a code of the given length.
func (t token) withCode(length int) token { return t + token(length<<8|length) }

// size returns the number of bits in the code and after it. The mask spares a shift its test for 64 or more.
func (t token) size() uint { return uint(t & 63) }

// value returns the token's value, given the bits that start with its code.
func (t token) value(w uint64) int {
	codeLength := t >> 8 & 15
	extra := w & (1<<t.size() - 1) >> codeLength
	return int(t>>16) + int(extra)
}

// literalAlphabet has the literals, the end of a block, and the lengths of matches (RFC 1951 3.2.5).
var literalAlphabet = func() (tokens [fixedLengths]token) {
	for b := range 256 {
		tokens[b] = newToken(literal, b, 0)
	}
	tokens[256] = endOfBlock
	length := 3
	for symbol := 257; symbol < lengthSymbols-1; symbol++ {
		extraBits := max(0, (symbol-261)/4)
		tokens[symbol] = newToken(number, length, extraBits)
		length += 1 << extraBits
	}
	tokens[lengthSymbols-1] = newToken(number, 258, 0)
	return tokens
}()

// distanceAlphabet has the distances of matches.
var distanceAlphabet = func() (tokens [fixedDistances]token) {
	distance := 1
	for symbol := range distanceSymbols {
		extraBits := max(0, symbol/2-1)
		tokens[symbol] = newToken(number, distance, extraBits)
		distance += 1 << extraBits
	}
	return tokens
}()

// A table decodes one Huffman code.
type table struct {
	short [1 << lookupBits]token
	// counts has the number of codes of each length, and sorted has their tokens in the order of the codes.
	counts [longestCode + 1]int
	sorted [fixedLengths]token
}

// set makes the table from the length of each symbol's code, which is 0 if it has none (RFC 1951 3.2.2).
// As in zlib, the codes must use every string of bits, unless there is no code or a single one of one bit.
func (t *table) set(lengths []uint8, alphabet []token) error {
	clear(t.counts[:])
	for _, length := range lengths {
		t.counts[length]++
	}
	var next [longestCode + 1]int // for each length, the place in sorted of its next code
	total := 0
	unused := 1 // the strings of the current length that no code starts; it goes negative if there are too many codes
	for length := 1; length <= longestCode; length++ {
		next[length] = total
		total += t.counts[length]
		unused = 2*unused - t.counts[length]
	}
	mayBeIncomplete := total <= 1 && total == t.counts[1]
	if unused != 0 && !mayBeIncomplete {
		return errCode
	}
	for symbol, length := range lengths {
		if length > 0 {
			t.sorted[next[length]] = alphabet[symbol].withCode(int(length))
			next[length]++
		}
	}

	// The table doubles for each further bit, as the shorter codes mean the same whatever follows them.
	t.short[0] = 0
	tokens := t.sorted[:]
	code := uint16(0)
	for length := 1; length <= lookupBits; length++ {
		half := 1 << (length - 1)
		copy(t.short[half:], t.short[:half])
		for _, token := range tokens[:t.counts[length]] {
			t.short[bits.Reverse16(code)>>(16-length)] = token
			code++
		}
		tokens = tokens[t.counts[length]:]
		code <<= 1
	}
	return nil
}

// lookup returns the token at the bottom of w, if its code is short.
func (t *table) lookup(w uint64) token { return t.short[w%(1<<lookupBits)] }

// search finds any token at the bottom of w, one code length at a time.
func (t *table) search(w uint64) token {
	w = bits.Reverse64(w)
	first := 0 // the first code of the current length
	index := 0 // the place of its token
	for length := 1; length <= longestCode; length++ {
		n := int(w>>(64-length)) - first
		if n < t.counts[length] {
			return t.sorted[index+n]
		}
		index += t.counts[length]
		first = (first + t.counts[length]) << 1
	}
	return 0
}

// readToken reads a code of any length with its extra bits.
func (d *decoder) readToken(from *table) (t token, value int) {
	w := d.peek()
	t = from.lookup(w)
	if t == 0 {
		t = from.search(w)
	}
	d.pos += t.size()
	return t, t.value(w)
}

// codes are the two codes of a block.
type codes struct{ literals, distances table }

// fixedCodes returns the codes of RFC 1951 3.2.6.
var fixedCodes = sync.OnceValue(func() *codes {
	repeated := func(length uint8, count int) []uint8 { return slices.Repeat([]uint8{length}, count) }
	literals := slices.Concat(repeated(8, 144), repeated(9, 112), repeated(7, 24), repeated(8, 8))
	c := new(codes)
	// Both codes are complete, so neither is refused.
	_ = c.literals.set(literals, literalAlphabet[:])
	_ = c.distances.set(repeated(5, fixedDistances), distanceAlphabet[:])
	return c
})

// readCodes reads the header of a dynamic block into c (RFC 1951 3.2.7).
func (d *decoder) readCodes(c *codes) error {
	literals := 257 + d.bits(5)
	distances := 1 + d.bits(5)
	if literals > lengthSymbols || distances > distanceSymbols {
		return errBlock
	}
	// The lengths of the two codes are written in a third, which borrows the table of the distances.
	order := [...]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var lengthsOfLengths [len(order)]uint8
	for _, symbol := range order[:4+d.bits(4)] {
		lengthsOfLengths[symbol] = uint8(d.bits(3))
	}
	if err := c.distances.set(lengthsOfLengths[:], literalAlphabet[:]); err != nil {
		return err
	}
	var memory [lengthSymbols + distanceSymbols]uint8
	lengths := memory[:literals+distances]
	if err := d.readLengths(lengths, &c.distances); err != nil {
		return err
	}
	if err := c.literals.set(lengths[:literals], literalAlphabet[:]); err != nil {
		return err
	}
	return c.distances.set(lengths[literals:], distanceAlphabet[:])
}

// readLengths fills lengths, which are written in the given code with their runs shortened.
func (d *decoder) readLengths(lengths []uint8, code *table) error {
	const (
		repeatLast = 16
		fewZeros   = 17
	)
	for i := 0; i < len(lengths); {
		t, symbol := d.readToken(code)
		var length uint8
		var run int
		switch {
		case t == 0, symbol == repeatLast && i == 0:
			return errCode
		case symbol < repeatLast:
			length = uint8(symbol)
			run = 1
		case symbol == repeatLast:
			length = lengths[i-1]
			run = 3 + d.bits(2)
		case symbol == fewZeros:
			run = 3 + d.bits(3)
		default:
			run = 11 + d.bits(7)
		}
		if i+run > len(lengths) {
			return errCode
		}
		for end := i + run; i < end; i++ {
			lengths[i] = length
		}
	}
	return nil
}

package jpeg

import (
	"math/bits"
	"slices"

	"example.com/akin/dicomio/codec/internal/entropy"
)

const (
	// pairBits is the number of bits that index the table of the lengths of two tokens in a row.
	pairBits = 14
	// maxPair is the longest pair, in bits. It lets two pairs come from one peek.
	maxPair = entropy.PeekBits / 2
)

// differenceReader reads the differences of a lossless scan (T.81 H.1.2.2).
//
// What limits its speed is that a token cannot be found before the length of the
// last one is known. So one lookup gives the length of two, and their values are
// worked out on the side.
type differenceReader struct {
	*decoder
	tables []*huffmanTable // of the components, which take turns
	shared bool            // they all use one table, so pairs is valid
	// pairs holds the total length of the two tokens that start with the given bits, or 0 if those do not tell it.
	pairs [1 << pairBits]uint8
}

func newDifferenceReader(d *decoder, tables []*huffmanTable) *differenceReader {
	h := tables[0]
	r := &differenceReader{decoder: d, tables: tables}
	r.shared = !slices.ContainsFunc(tables, func(t *huffmanTable) bool { return t.huffmanSpec != h.huffmanSpec })
	for i := range r.pairs {
		w := uint64(i) << (64 - pairBits)
		first := h.lookup(w)
		second := h.lookup(w << first.length)
		// The index must hold the first token and the code of the second.
		codeLength := second.length - uint8(bits.Len16(second.mask))
		bothShort := first.length > 0 && second.length > 0
		total := first.length + second.length
		if bothShort && first.length+codeLength <= pairBits && total <= maxPair {
			r.pairs[i] = total
		}
	}
	return r
}

// read fills a row with differences.
func (r *differenceReader) read(row []uint16) error {
	n := len(r.tables)
	// One Fill is enough for a part, which has whole pixels so that each component keeps its table.
	pixelsPerFill := entropy.Reach / maxToken / n
	for part := range slices.Chunk(row, pixelsPerFill*n) {
		if err := r.bits.Fill(); err != nil {
			return err
		}
		for x := 0; x < len(part); x++ {
			if r.shared {
				x += r.readPairs(part[x:])
				if x == len(part) {
					break
				}
			}
			difference, _, err := r.readToken(r.tables[x%n])
			if err != nil {
				return err
			}
			part[x] = uint16(difference)
		}
	}
	return nil
}

// readPairs reads differences two at a time for as long as their tokens are
// short, and returns how many it read. It makes no call, so that its variables
// stay in registers.
func (r *differenceReader) readPairs(out []uint16) int {
	h := r.tables[0]
	pos := r.bits.Pos
	x := 0
	var w uint64
	for ; x < len(out)-1; x += 2 {
		if x&2 == 0 { // every other pair
			w = r.bits.Peek(pos)
		}
		length := uint(r.pairs[w>>(64-pairBits)])
		first := h.lookup(w)
		value, rest := first.take(w)
		out[x] = uint16(value)
		second := h.lookup(rest)
		value, _ = second.take(rest)
		out[x+1] = uint16(value)
		// If the table of pairs has no entry, add the lengths here. A long token is left to the caller,
		// which overwrites the values above.
		if length == 0 {
			length = uint(first.length + second.length)
			if second.length == 0 || length > maxPair {
				break
			}
		}
		w <<= length & 63
		pos += length
	}
	r.bits.Pos = pos
	return x
}

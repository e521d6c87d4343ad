package jpeg

import (
	"math/bits"
	"slices"

	"example.com/akin/dicomio/codec/internal/entropy"
)

const (
	// pairBits index the lengths of two tokens in a row.
	pairBits = 14
	// maxPair lets two pairs come from one peek.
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
	pairs  [1 << pairBits]uint8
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
		if first.length > 0 && second.length > 0 && first.length+codeLength <= pairBits && first.length+second.length <= maxPair {
			r.pairs[i] = first.length + second.length
		}
	}
	return r
}

func (r *differenceReader) read(row []uint16) error {
	n := len(r.tables)
	for part := range slices.Chunk(row, entropy.Reach/maxToken/n*n) {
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
		if x&2 == 0 {
			w = r.bits.Peek(pos)
		}
		length := uint(r.pairs[w>>(64-pairBits)])
		first := h.lookup(w)
		value, rest := first.take(w)
		out[x] = uint16(value)
		second := h.lookup(rest)
		value, _ = second.take(rest)
		out[x+1] = uint16(value)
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

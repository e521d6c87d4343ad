package block

import (
	"math/bits"

	"example.com/akin/dicomio/codec"
)

// decodeHT decodes the last HT set that has data: each set is complete in itself (T.814 B.1).
func (d *Decoder) decodeHT(b *Block) error {
	var cleanup, refinement Segment
	for _, s := range b.Segments {
		if s.First%3 == 0 && len(s.Data) > 0 {
			cleanup, refinement = s, Segment{}
		} else if s.First == cleanup.End {
			refinement = s
		}
	}
	if cleanup.Data == nil {
		return nil
	}
	plane := b.plane(cleanup.First)
	refined := len(refinement.Data) > 0
	if plane < 0 || plane == 0 && refined {
		return tooManyPasses(b, max(cleanup.End, refinement.End))
	}
	if err := d.cleanUpHT(b, cleanup.Data, uint(plane)); err != nil || !refined {
		return err
	}

	d.reset(b, d.stride)
	for i := d.first; i < d.end; i++ {
		p := &d.patches[i]
		for todo := p.inside >> centre; todo != 0; todo &= todo - 1 {
			if at := first(todo); *d.sample(p, at) != 0 {
				p.significant |= 1 << centre << at
			}
		}
		d.publish(i)
	}
	d.enterPlane(plane - 1)
	// MagRef concerns only what the cleanup pass found, so it can go first.
	if refinement.End-refinement.First == 2 {
		d.raw.unstuffBackward(packer{}, refinement.Data, 0xFF)
		d.refineRaw()
	}
	d.raw.unstuffForward(refinement.Data, zeros)
	d.propagateRaw(true)
	return nil
}

// maxQuads is the most quads in a row. A quad is 2×2 samples, numbered down each column (7.2).
const maxQuads = MaxSide / 2

// htCleanup is the state of the HT cleanup pass (7.3), which goes by rows of quads.
type htCleanup struct {
	mel    melDecoder
	vlc    bitString
	magSgn bitString
	// The positions reached in the two strings.
	vlcAt, magSgnAt uint

	// quads is the row being decoded; until then, the row above.
	quads [maxQuads + 4]quad
	// residuals are the u of each quad.
	residuals [maxQuads + 4]uint8
	// above is, for each quad, the bitwise or of the two MagSgn values
	// that touch its top left corner from above.
	above [maxQuads + 4]uint32
}

func (d *Decoder) cleanUpHT(b *Block, data []byte, plane uint) error {
	// The last 12 bits count the bytes that MEL and VLC share (7.1.1).
	n, suffix := len(data), 0
	if n >= 2 {
		suffix = int(data[n-1])<<4 | int(data[n-2]&15)
	}
	if suffix < 2 || suffix > min(n, 4079) {
		return codec.Malformed("an HTJ2K cleanup segment of %d bytes has a suffix of %d", n, suffix)
	}
	h := &d.cleanup
	h.mel = melDecoder{data: data[n-suffix : n-1]}
	h.magSgn.unstuffForward(data[:n-suffix], ones)
	nibble := packer{pending: uint64(data[n-2] >> 4), count: 4}
	if nibble.pending&7 == 7 {
		nibble = packer{pending: 7, count: 3}
	}
	h.vlc.unstuffBackward(nibble, data[n-suffix:n-2], data[n-2]|15)
	h.vlcAt, h.magSgnAt = 0, 0

	across := d.stride / 2
	clear(h.quads[:across+3])
	clear(h.above[:across+1])
	for y := 0; y < b.Height; y += 2 {
		if y == 0 {
			h.readFirstRow(across)
		} else {
			h.readRow(across)
		}
		bound := h.readMagnitudes(d.samples[y*d.stride:][:2*d.stride], plane)
		// An exponent may exceed the planes coded by one, for the sign.
		if bound > uint(b.Planes)-plane+1 {
			return codec.Malformed("an HTJ2K code-block has magnitudes beyond its %d bit-planes", b.Planes)
		}
		if bound > maxBound {
			return codec.Unsupported("an HTJ2K code-block has values of %d bits, more than %d", bound, maxBound)
		}
	}
	return nil
}

// readQuad decodes one CxtVLC codeword from the low bits of code (7.3.5).
func (h *htCleanup) readQuad(table *quadTable, context uint, code uint64) quad {
	if context == 0 && !h.mel.next() {
		return 0
	}
	return table[context&7][code&127]
}

// readFirstRow decodes the significance and residuals of the first row of quads, a pair at a time (7.3.4).
func (h *htCleanup) readFirstRow(across int) {
	var left, right quad
	for q := 0; q < across; q += 2 {
		code := h.vlc.peek(h.vlcAt)
		left = h.readQuad(&quadTables[0], right.firstRowContext(), code)
		code >>= left.length()
		right = 0
		if q+1 < across {
			right = h.readQuad(&quadTables[0], left.firstRowContext(), code)
			code >>= right.length()
		}
		kind, bias := left.hasResidual()|right.hasResidual()<<1, uint8(0)
		if kind == bothResiduals { // 7.3.6
			if h.mel.next() {
				bias = 2
			} else {
				kind = smallResiduals
			}
		}
		u0, u1, length := residualCodes[kind][code&63].decode(code)
		h.quads[q], h.quads[q+1] = left, right
		h.residuals[q], h.residuals[q+1] = u0+bias, u1+bias
		h.vlcAt += left.length() + right.length() + length
	}
}

// readRow does the same for a later row, whose contexts also look at the row above.
func (h *htCleanup) readRow(across int) {
	var left, right, northWest quad
	at := h.vlcAt
	for q := 0; q < across; q += 2 {
		row := (*[3]quad)(h.quads[q%maxQuads:])
		code := h.vlc.peek(at)
		left = h.readQuad(&quadTables[1], laterContext(right, northWest, row[0], row[1]), code)
		code >>= left.length()
		right = 0
		if q+1 < across {
			right = h.readQuad(&quadTables[1], laterContext(left, row[0], row[1], row[2]), code)
			code >>= right.length()
		}
		u0, u1, length := residualCodes[left.hasResidual()|right.hasResidual()<<1][code&63].decode(code)
		northWest = row[1]
		row[0], row[1] = left, right
		h.residuals[q%maxQuads], h.residuals[q%maxQuads+1] = u0, u1
		at += left.length() + right.length() + length
	}
	h.vlcAt = at
}

// readMagnitudes decodes a row of quads into two rows of samples (7.3.7, 7.3.8).
// It returns the largest exponent bound U that it met; the samples mean nothing if that is too large.
func (h *htCleanup) readMagnitudes(rows []Coefficient, plane uint) (largest uint) {
	top, bottom := rows[:len(rows)/2], rows[len(rows)/2:]
	at := h.magSgnAt
	var west uint32
	for x := 0; x+1 < len(top); x += 2 {
		i := x / 2 % maxQuads
		q := h.quads[i]
		exponents := h.above[i] | h.above[i+1]
		if q.significance() == 0 {
			h.above[i], west = west, 0
			continue
		}
		highest := uint(h.residuals[i]) + uint(bits.Len32(exponents&q.several()|2)) - 2
		largest = max(largest, highest)
		lanes := q.lanes()
		left, n := magSgnValues(lanes, highest&63, h.magSgn.peek(at))
		top[x], bottom[x] = coefficients(lanes, left, plane)
		right, m := magSgnValues(lanes>>2, highest&63, h.magSgn.peek(at+n))
		top[x+1], bottom[x+1] = coefficients(lanes>>2, right, plane)
		h.above[i], west = west|uint32(left>>32), uint32(right>>32)
		at += n + m
	}
	h.above[len(top)/2] = west
	h.magSgnAt = at
	return largest + 1
}

// melDecoder is the adaptive run-length decoder of 7.3.3.
type melDecoder struct {
	data    []byte // ends with the byte whose low half is part of the suffix length
	current byte
	left    uint // bits of current
	state   int
	zeros   int
	thenOne bool
}

var melExponents = [13]uint{0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5}

func (m *melDecoder) next() bool {
	if m.zeros == 0 && !m.thenOne {
		exponent := melExponents[m.state]
		if m.bit() == 1 {
			m.zeros, m.state = 1<<exponent, min(m.state+1, len(melExponents)-1)
		} else {
			for range exponent {
				m.zeros = m.zeros<<1 | m.bit()
			}
			m.thenOne, m.state = true, max(m.state-1, 0)
		}
	}
	if m.zeros > 0 {
		m.zeros--
		return false
	}
	m.thenOne = false
	return true
}

// bit follows 7.1.3.
func (m *melDecoder) bit() int {
	if m.left == 0 {
		m.left = 8
		if m.current == 0xFF {
			m.left = 7
		}
		m.current = 0xFF
		if len(m.data) > 0 {
			m.current, m.data = m.data[0], m.data[1:]
			if len(m.data) == 0 {
				m.current |= 15
			}
		}
	}
	m.left--
	return int(m.current >> m.left & 1)
}

package block

import (
	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/jpeg2000/internal/kernel"
)

// decodeHT decodes the last HT set that has data: each set is complete in itself (T.814 B.1).
func (d *Decoder) decodeHT(b *Block) error {
	var cleanup, refinement Segment
	for _, s := range b.Segments {
		if s.First%3 == cleanupPass && len(s.Data) > 0 {
			cleanup = s
			refinement = Segment{}
		} else if s.First == cleanup.End {
			refinement = s
		}
	}
	if cleanup.Data == nil {
		return nil
	}
	plane := b.plane(cleanup.First)
	refined := len(refinement.Data) > 0
	if plane < 0 || (plane == 0 && refined) {
		return tooManyPasses(b, max(cleanup.End, refinement.End))
	}
	err := d.cleanUpHT(b, cleanup.Data, uint(plane))
	if err != nil || !refined {
		return err
	}

	// The refinement passes work on patches, so mark there what the cleanup pass found significant.
	d.reset(b, d.stride)
	for i := d.first; i < d.end; i++ {
		p := &d.patches[i]
		for todo := p.inside >> centre; todo != 0; todo &= todo - 1 {
			at := first(todo)
			if *d.sample(p, at) != 0 {
				p.significant |= 1 << centre << at
			}
		}
		d.publish(i)
	}
	d.enterPlane(plane - 1)
	// MagRef concerns only what the cleanup pass found, so it can go first.
	hasMagRef := refinement.End-refinement.First == 2
	if hasMagRef {
		d.raw.unstuffBackward(packer{}, refinement.Data, 0xFF)
		d.refineRaw()
	}
	d.raw.unstuffForward(refinement.Data, zeros)
	d.propagateRaw(true)
	return nil
}

// Section numbers from here on are those of T.814.

// htCleanup is the state of the HT cleanup pass (7.3), which goes by rows of quads.
type htCleanup struct {
	mel    melDecoder
	vlc    bitString
	vlcAt  uint // the position in vlc, in bits
	magSgn bitString
	// row.Quads holds the row of quads being decoded. Until an entry is overwritten, it holds the quad above.
	row kernel.MagSgn
}

// maxSuffix is the most bytes that the MEL and VLC streams may take together (7.1.1).
const maxSuffix = 4079

// cleanUpHT decodes a cleanup segment. It has three streams: MagSgn from its start, then MEL forwards,
// and VLC backwards from its end.
func (d *Decoder) cleanUpHT(b *Block, data []byte, plane uint) error {
	// The last 12 bits count the bytes that MEL and VLC share (7.1.1).
	n := len(data)
	suffix := 0
	if n >= 2 {
		suffix = int(data[n-1])<<4 | int(data[n-2]&15)
	}
	if suffix < 2 || suffix > min(n, maxSuffix) {
		return codec.Malformed("an HTJ2K cleanup segment of %d bytes has a suffix of %d", n, suffix)
	}
	h := &d.cleanup
	h.mel = melDecoder{data: data[n-suffix : n-1]}
	h.magSgn.unstuffForward(data[:n-suffix], ones)
	// VLC starts in the upper half of the last byte but one. That has only 3 bits if they are all set.
	nibble := packer{pending: uint64(data[n-2] >> 4), count: 4}
	if nibble.pending&7 == 7 {
		nibble = packer{pending: 7, count: 3}
	}
	h.vlc.unstuffBackward(nibble, data[n-suffix:n-2], data[n-2]|15)
	h.vlcAt = 0

	// An exponent may exceed the planes coded by one, for the sign.
	across := d.stride / 2
	limit := uint(b.Planes) - plane + 1
	h.row.Start(h.magSgn.bytes[:h.magSgn.end+8], across, plane, limit)
	for y := 0; y < b.Height; y += 2 {
		if y == 0 {
			h.readFirstRow(across)
		} else {
			h.readRow(across)
		}
		bound := h.row.Decode(d.samples[y*d.stride:][:d.stride], d.samples[(y+1)*d.stride:])
		if bound > limit {
			return codec.Malformed("an HTJ2K code-block has magnitudes beyond its %d bit-planes", b.Planes)
		}
		if bound > kernel.MaxBound {
			return codec.Unsupported("an HTJ2K code-block has values of %d bits, more than %d", bound, kernel.MaxBound)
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
		kind := left.hasResidual() | right.hasResidual()<<1 // the kind of pair; see residualCodes
		bias := uint8(0)
		if kind == bothResiduals { // a MEL symbol tells whether both residuals are above 2 (7.3.6)
			if h.mel.next() {
				bias = 2
			} else {
				kind = smallResiduals
			}
		}
		u0, u1, length := residualCodes[kind][code&63].decode(code)
		h.row.Quads[q], h.row.Quads[q+1] = uint16(left), uint16(right)
		h.row.Residuals[q], h.row.Residuals[q+1] = u0+bias, u1+bias
		h.vlcAt += left.length() + right.length() + length
	}
}

// readRow is readFirstRow for a later row, whose contexts also look at the row above.
func (h *htCleanup) readRow(across int) {
	var left, right, northWest quad
	at := h.vlcAt
	// A pair takes 30 bits at most. What it leaves of a peek is enough for the codewords and
	// prefixes of the next, which therefore need not wait for a peek of their own.
	code := h.vlc.peek(at)
	for q := 0; q < across; q += 2 {
		row := (*[3]uint16)(h.row.Quads[q%kernel.MaxQuads:])
		north, northEast := quad(row[0]), quad(row[1])
		fresh := h.vlc.peek(at)
		left = h.readQuad(&quadTables[1], laterContext(right, northWest, north, northEast), code)
		code >>= left.length()
		right = 0
		if q+1 < across {
			right = h.readQuad(&quadTables[1], laterContext(left, north, northEast, quad(row[2])), code)
			code >>= right.length()
		}
		codewordBits := left.length() + right.length()
		fresh >>= codewordBits
		kind := left.hasResidual() | right.hasResidual()<<1
		u0, u1, length := residualCodes[kind][code&63].decode(fresh)
		northWest = northEast
		row[0], row[1] = uint16(left), uint16(right)
		h.row.Residuals[q%kernel.MaxQuads] = u0
		h.row.Residuals[q%kernel.MaxQuads+1] = u1
		code = fresh >> (length & 63)
		at += codewordBits + length
	}
	h.vlcAt = at
}

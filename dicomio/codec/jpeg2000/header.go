package jpeg2000

import (
	"cmp"
	"image"
	"math"
	"slices"

	"example.com/akin/dicomio/codec/jpeg2000/internal/block"
)

// header holds the main header, or the headers of a tile's parts. A field is nil if they lack its marker.
type header struct {
	style        *tileStyle
	coding       *coding
	quantisation *quantisation
	components   [maxComponents]componentHeader
	progressions []progression
}

type componentHeader struct {
	coding       *coding
	quantisation *quantisation
	roiShift     *int
}

// tileStyle is the part of COD that holds for all components.
type tileStyle struct {
	order           order
	layers          int
	colourTransform bool
}

// coding is the coding style of a component, from COD or COC (Table A.15).
type coding struct {
	levels     int
	blockSize  image.Point // as exponents of 2
	blockStyle block.Style
	reversible bool
	precincts  []byte // by resolution; nil for the largest size
}

// quantisation is QCD or QCC (A.6.4).
type quantisation struct {
	guardBits int
	derived   bool
	steps     []uint16 // a 5-bit exponent over an 11-bit mantissa, by sub-band
}

// A tile's header overrides the main one, and within each a component's own marker overrides the default (A.6).

func (cs *codestream) coding(t *codedTile, c int) *coding {
	return cmp.Or(t.components[c].coding, t.coding, cs.main.components[c].coding, cs.main.coding)
}

func (cs *codestream) quantisation(t *codedTile, c int) *quantisation {
	return cmp.Or(
		t.components[c].quantisation,
		t.quantisation,
		cs.main.components[c].quantisation,
		cs.main.quantisation,
	)
}

func (cs *codestream) roiShift(t *codedTile, c int) int {
	shift := cmp.Or(t.components[c].roiShift, cs.main.components[c].roiShift)
	if shift == nil {
		return 0
	}
	return *shift
}

// parse reads marker segments up to the marker end. It returns the packet headers of PPM or PPT among them.
func (h *header) parse(c *cursor, end, components int) (packetHeaders []byte, err error) {
	var packed [][]byte
	for !c.at(end) {
		marker := c.u16()
		if marker >= 0xFF30 && marker <= 0xFF3F { // these have no segment (A.1.3)
			continue
		}
		segment := c.segment()
		if c.short {
			return nil, malformed("the stream is cut short in a header")
		}
		if marker < 0xFF00 {
			return nil, malformed("a header has %#04x in place of a marker", marker)
		}
		if (marker == markerPPM || marker == markerPPT) && len(segment.rest) > 0 {
			packed = append(packed, segment.rest)
			continue
		}
		err := h.parseSegment(marker, segment, components)
		if segment.short {
			return nil, malformed("the segment of marker %#04x is too short", marker)
		}
		if err != nil {
			return nil, err
		}
	}
	// The first byte of each PPM or PPT segment is its place in the sequence.
	slices.SortStableFunc(packed, func(a, b []byte) int { return cmp.Compare(a[0], b[0]) })
	for _, p := range packed {
		packetHeaders = append(packetHeaders, p[1:]...)
	}
	return packetHeaders, nil
}

// parseSegment reads one marker segment into the header. It skips a marker that does not affect decoding.
func (h *header) parseSegment(marker int, c *cursor, components int) (err error) {
	var component *componentHeader
	if marker == markerCOC || marker == markerQCC || marker == markerRGN {
		index := c.u8()
		if index >= components {
			return malformed("marker %#04x is for component %d of %d", marker, index, components)
		}
		component = &h.components[index]
	}
	switch marker {
	case markerCOD:
		return h.parseCOD(c)
	case markerCOC:
		component.coding, err = parseCoding(c, c.u8())
	case markerQCD:
		h.quantisation, err = parseQuantisation(c)
	case markerQCC:
		component.quantisation, err = parseQuantisation(c)
	case markerRGN:
		style := c.u8()
		if style != 0 {
			return unsupported("region of interest style %d", style)
		}
		shift := c.u8()
		component.roiShift = &shift
	case markerPOC:
		return h.parsePOC(c)
	}
	return err
}

// parseCOD reads the default coding style (A.6.1). It ignores the flags that announce SOP and EPH,
// since those markers can be recognised where they occur.
func (h *header) parseCOD(c *cursor) (err error) {
	flags := c.u8()
	progression := order(c.u8())
	layers := c.u16()
	transform := c.u8()
	if flags > 7 || transform > 1 {
		return unsupported("coding style %#02x with component transform %d", flags, transform)
	}
	if progression > cprl || layers == 0 {
		return malformed("COD has progression order %d and %d layers", progression, layers)
	}
	h.style = &tileStyle{order: progression, layers: layers, colourTransform: transform == 1}
	h.coding, err = parseCoding(c, flags)
	return err
}

// parseCoding reads the parameters that COD and COC share. Flags is the segment's byte Scod or Scoc.
func parseCoding(c *cursor, flags int) (*coding, error) {
	k := new(coding)
	k.levels = c.u8()
	k.blockSize.X = c.u8() + 2
	k.blockSize.Y = c.u8() + 2
	k.blockStyle = block.Style(c.u8())
	filter := c.u8()
	k.reversible = filter == 1
	hasPrecinctSizes := flags&1 != 0
	if hasPrecinctSizes {
		k.precincts = c.take(k.levels + 1)
	}
	switch {
	case k.levels > maxLevels:
		return nil, malformed("%d decomposition levels", k.levels)
	case k.blockSize.X+k.blockSize.Y > 12:
		return nil, malformed("code-blocks of 2^%d×2^%d samples", k.blockSize.X, k.blockSize.Y)
	case filter > 1:
		return nil, unsupported("wavelet filter %d", filter)
	case k.blockStyle&block.Mixed != 0:
		return nil, unsupported("a mix of HT and Part 1 code-blocks")
	}
	for r := 1; r < len(k.precincts); r++ {
		size := k.precinctSize(r)
		if size.X == 0 || size.Y == 0 {
			return nil, malformed("the precincts of resolution %d are one sample wide or high", r)
		}
	}
	return k, nil
}

// precinctSize returns the width and height of a resolution's precincts, as exponents of 2.
func (k *coding) precinctSize(resolution int) image.Point {
	if k.precincts == nil {
		return image.Pt(15, 15)
	}
	return image.Pt(int(k.precincts[resolution]&15), int(k.precincts[resolution]>>4))
}

// parseQuantisation reads the parameters that QCD and QCC share (A.6.4).
func parseQuantisation(c *cursor) (*quantisation, error) {
	// These are the styles of Table A.28.
	const (
		none      = 0 // each sub-band has only an exponent
		derived   = 1 // the steps follow from that of the first sub-band
		expounded = 2 // each sub-band has a step
	)
	flags := c.u8()
	style := flags & 31
	if style > expounded {
		return nil, unsupported("quantisation style %d", style)
	}
	q := &quantisation{guardBits: flags >> 5, derived: style == derived}
	for len(q.steps) == 0 || len(c.rest) > 0 {
		if style == none {
			exponent := c.u8() >> 3
			q.steps = append(q.steps, uint16(exponent<<11))
		} else {
			q.steps = append(q.steps, uint16(c.u16()))
		}
	}
	return q, nil
}

// forBand returns a sub-band's number of bit-planes, and its step size (E.1.1).
// The caller multiplies the step by 2 to the power of the samples' precision.
func (q *quantisation) forBand(resolution int, o block.Orientation) (planes int, step float64) {
	coarserLevels := max(resolution-1, 0)
	var packed uint16
	var exponent int
	if q.derived {
		packed = q.steps[0]
		exponent = int(packed>>11) - coarserLevels
	} else {
		packed = q.steps[3*coarserLevels+int(o)]
		exponent = int(packed >> 11)
	}
	mantissa := 1 + float64(packed&2047)/2048
	gain := int(o&1 + o>>1) // one bit for each direction in which the sub-band is high-pass
	return q.guardBits + exponent - 1, math.Ldexp(mantissa, gain-exponent)
}

// parsePOC reads changes of the progression order (A.6.6).
func (h *header) parsePOC(c *cursor) error {
	for len(c.rest) > 0 {
		p := progression{
			firstResolution: c.u8(),
			firstComponent:  c.u8(),
			endLayer:        c.u16(),
			endResolution:   c.u8(),
			endComponent:    cmp.Or(c.u8(), 256), // 0 stands for 256
			order:           order(c.u8()),
		}
		if p.order > cprl {
			return malformed("POC has progression order %d", p.order)
		}
		h.progressions = append(h.progressions, p)
	}
	return nil
}

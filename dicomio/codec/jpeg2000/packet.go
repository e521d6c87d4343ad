package jpeg2000

import (
	"math/bits"

	"example.com/akin/dicomio/codec/jpeg2000/internal/block"
)

// codeBlock is what the packets so far have said of a code-block.
type codeBlock struct {
	// Its chunks form a list in [decoder.chunks], where 0 is none.
	firstChunk, lastChunk int32
	passes                uint8
	zeroPlanes            uint8
	lengthBits            uint8 // Lblock
	hasData               bool
}

// chunk is what one packet adds to a codeword segment.
type chunk struct {
	data       []byte
	next       int32
	first, end uint8 // passes
}

const (
	maxPasses     = 255
	maxZeroPlanes = 255
	maxLengthBits = 32
)

// packetReader reads the packets of a tile (B.9, B.10).
type packetReader struct {
	*decoder
	body    cursor
	parts   [][]byte // those after body
	headers *cursor  // body, unless the headers are kept apart
	bits    headerBits
	// lengths are those that the current header gives to its chunks.
	lengths []int
}

// readPackets reads the packets of a tile. It reads the headers of skipped resolutions too,
// since only that shows that the stream is complete.
func (d *decoder) readPackets(coded *codedTile, t *tile) error {
	d.chunks = append(d.chunks[:0], chunk{}) // index 0 is reserved to mean no chunk
	r := &packetReader{decoder: d, parts: coded.parts}
	r.headers = &r.body
	if coded.packetHeaders != nil {
		r.headers = &cursor{rest: coded.packetHeaders}
	}
	progressions := coded.progressions
	if progressions == nil {
		progressions = d.main.progressions
	}
	if progressions == nil {
		everything := progression{
			endResolution: maxLevels + 1,
			endComponent:  maxComponents,
			endLayer:      t.layers,
			order:         t.order,
		}
		progressions = []progression{everything}
	}
	for _, p := range progressions {
		if err := r.follow(p, t); err != nil {
			return err
		}
	}
	for i := range t.precincts {
		if t.precincts[i].layers < t.layers {
			return malformed("the progressions leave out packets of resolution %d", t.precincts[i].resolution.index)
		}
	}
	return nil
}

// readPacket reads a precinct's packet for its next layer: the header, and then the data that it announces.
func (r *packetReader) readPacket(p *precinct) error {
	for len(r.body.rest) == 0 && len(r.parts) > 0 {
		r.body.rest = r.parts[0]
		r.parts = r.parts[1:]
	}
	if r.body.at(markerSOP) {
		const sopLength = 6
		r.body.take(sopLength)
	}
	firstChunk := len(r.chunks)
	r.bits = headerBits{cursor: r.headers}
	r.lengths = r.lengths[:0]
	notEmpty := r.bits.bit() == 1
	if notEmpty {
		err := r.readHeader(p)
		if err != nil && !r.headers.short { // a stream that is cut short is reported as such below
			return err
		}
	}
	r.bits.finish()
	if r.headers.at(markerEPH) {
		r.headers.take(2)
	}
	for i, n := range r.lengths {
		data := r.body.take(n)
		if !p.resolution.skipped {
			r.chunks[firstChunk+i].data = data
		}
	}
	if r.body.short || r.headers.short {
		return malformed("the stream is cut short in layer %d of resolution %d", p.layers, p.resolution.index)
	}
	p.layers++
	return nil
}

// readHeader reads which code-blocks of a precinct gain data in this packet, and how much (B.10).
func (r *packetReader) readHeader(p *precinct) error {
	if p.bands == nil {
		p.divide()
	}
	for i := range p.bands {
		band := &p.bands[i]
		width, height := band.grid.Dx(), band.grid.Dy()
		newBlocks := width*height - len(band.blocks)
		if err := r.spend(width*height, newBlocks*blockBytes); err != nil {
			return err
		}
		if band.blocks == nil && width > 0 {
			band.blocks = make([]codeBlock, width*height)
			band.inclusion = newTagTree(width, height)
			band.zeroPlanes = newTagTree(width, height)
		}
		for y := 0; y < height && !r.headers.short; y++ {
			for x := range width {
				b := &band.blocks[y*width+x]
				// A tag tree tells the layer in which a block first has data (B.10.4), and another its zero
				// bit-planes (B.10.5). From then on, one bit tells whether it is in a packet.
				if b.passes == 0 {
					limit := uint16(p.layers + 1)
					if band.inclusion.read(&r.bits, x, y, limit) >= limit {
						continue
					}
					b.zeroPlanes = uint8(band.zeroPlanes.read(&r.bits, x, y, maxZeroPlanes))
					b.lengthBits = 3
				} else if r.bits.bit() == 0 {
					continue
				}
				if err := r.readContribution(b, p.resolution); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// readPassCount reads a number of coding passes (Table B.4). Each field adds to the count,
// and another field follows only if it is all ones.
func (r *packetReader) readPassCount() int {
	count := 1
	for _, n := range [...]int{1, 1, 2, 5, 7} {
		more := r.bits.bits(n)
		count += more
		if more != 1<<n-1 {
			break
		}
	}
	return count
}

// readContribution reads how many passes and bytes a code-block gains (B.10.6, B.10.7).
func (r *packetReader) readContribution(b *codeBlock, res *resolution) error {
	pass := int(b.passes)
	end := pass + r.readPassCount()
	for b.lengthBits <= maxLengthBits && r.bits.bit() == 1 {
		b.lengthBits++
	}
	if end > maxPasses || b.lengthBits > maxLengthBits {
		return malformed("a code-block has %d passes, with lengths of %d bits", end, b.lengthBits)
	}
	b.passes = uint8(end)
	// lengthBits returns the size of the field that gives the length in bytes of a number of passes.
	lengthBits := func(passes int) int { return int(b.lengthBits) + bits.Len(uint(passes)) - 1 }

	if res.blockStyle&block.HighThroughput != 0 && !b.hasData {
		// Placeholder passes may precede the first HT cleanup pass, and count as part of its
		// segment. If its length would be 0, all these passes are placeholders (T.814 B.3).
		cleanup := (end - 1) / 3 * 3 // the last cleanup pass, as every third pass is one
		read := 0                    // the bits of the length field that have been read
		length := 0
		if cleanup >= pass {
			read = lengthBits(cleanup + 1 - pass)
			length = r.bits.bits(read)
		}
		if length == 0 {
			if r.bits.bits(lengthBits(end-pass)-read) != 0 {
				return malformed("an HT code-block has data before its first cleanup pass")
			}
			return nil
		}
		pass = cleanup + 1
		if err := r.addChunk(b, res, cleanup, pass, length); err != nil {
			return err
		}
	}
	for pass < end {
		next := min(end, res.blockStyle.SegmentEnd(pass))
		length := r.bits.bits(lengthBits(next - pass))
		if err := r.addChunk(b, res, pass, next, length); err != nil {
			return err
		}
		pass = next
	}
	return nil
}

// addChunk notes that a code-block gains length bytes for the passes from first up to end.
// Its data is filled in after the header, and is not kept for a skipped resolution.
func (r *packetReader) addChunk(b *codeBlock, res *resolution, first, end, length int) error {
	if err := r.spend(0, chunkBytes); err != nil {
		return err
	}
	b.hasData = true
	r.lengths = append(r.lengths, length)
	if res.skipped {
		return nil
	}
	index := int32(len(r.chunks))
	r.chunks = append(r.chunks, chunk{first: uint8(first), end: uint8(end)})
	if b.firstChunk == 0 {
		b.firstChunk = index
	} else {
		r.chunks[b.lastChunk].next = index
	}
	b.lastChunk = index
	return nil
}

// gather joins a code-block's chunks into codeword segments, which are valid until the next call.
func (d *decoder) gather(b *codeBlock, style block.Style) []block.Segment {
	d.segments = d.segments[:0]
	d.joined = d.joined[:0]
	for i := b.firstChunk; i != 0; {
		c := &d.chunks[i]
		s := block.Segment{Data: c.data, First: int(c.first)}
		start := len(d.joined)
		limit := style.SegmentEnd(s.First)
		// A segment of one chunk is used where it lies. Only a segment of several is copied.
		for c.next != 0 && int(c.end) < limit {
			if len(d.joined) == start {
				d.joined = append(d.joined, s.Data...)
			}
			c = &d.chunks[c.next]
			d.joined = append(d.joined, c.data...)
			s.Data = d.joined[start:]
		}
		s.End = int(c.end)
		i = c.next
		d.segments = append(d.segments, s)
	}
	return d.segments
}

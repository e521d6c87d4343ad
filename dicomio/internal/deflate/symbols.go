package deflate

import (
	"encoding/binary"
	"io"

	"golang.org/x/sys/cpu"
)

//go:generate go run ./gen -out symbols_amd64.s -stubs symbols_amd64.go -pkg deflate symbols

// useAssembly is a variable only so that tests can try both paths.
var useAssembly = cpu.X86.HasBMI2

// symbols decodes the literals and matches of a block, up to its end.
func (d *decoder) symbols(c *codes) error {
	for {
		d.commonSymbols(c)
		t, value := d.readToken(&c.literals)
		var err error
		switch {
		case d.isPastEnd():
			return io.ErrUnexpectedEOF
		case t&literal != 0:
			err = d.writeLiteral(byte(value))
		case t&number != 0:
			err = d.readMatch(value, &c.distances)
		case t&endOfBlock != 0:
			return nil
		default:
			return errCode
		}
		if err != nil {
			return err
		}
	}
}

func (d *decoder) writeLiteral(b byte) error {
	if err := d.makeRoom(1); err != nil {
		return err
	}
	d.dst[d.written] = b
	d.written++
	return nil
}

// readMatch reads the distance of a match, and copies it.
func (d *decoder) readMatch(length int, distances *table) error {
	t, distance := d.readToken(distances)
	if t&number == 0 {
		return errCode
	}
	if distance > d.written {
		return errDistance
	}
	if err := d.makeRoom(length); err != nil {
		return err
	}
	// A match that overlaps its source repeats it, so each copy can be twice as long as the last.
	start := d.written - distance
	end := d.written + length
	for d.written < end {
		d.written += copy(d.dst[d.written:end], d.dst[start:d.written])
	}
	return nil
}

// shortMatch is the number of bytes that are copied for a match of up to that length. What follows overwrites the rest.
const shortMatch = 16

// commonSymbols decodes literals and short matches that have short codes. It stops before anything else, and near the
// end of src or dst.
func (d *decoder) commonSymbols(c *codes) {
	first := c.literals.lookup(d.peek())
	if !useAssembly {
		d.commonSymbolsGo(c, first)
		return
	}
	literals := (*uint32)(&c.literals.short[0])
	distances := (*uint32)(&c.distances.short[0])
	d.pos, d.written = commonSymbolsBMI2(d.dst, d.src, literals, distances, d.pos, d.written, uint32(first))
}

// commonSymbolsGo is given the first token. It makes no call, so that its variables stay in registers.
func (d *decoder) commonSymbolsGo(c *codes, t token) {
	// With no spare capacity, the slices need fewer registers.
	src := d.src[:len(d.src):len(d.src)]
	dst := d.dst[:len(d.dst):len(d.dst)]
	pos := d.pos
	written := d.written
	for pos/8+8 <= uint(len(src)) && written+shortMatch <= len(dst) {
		// These 57 bits hold a whole match of short codes, and the code after it. So the next lookup does not have to
		// wait until they are loaded again.
		w := binary.LittleEndian.Uint64(src[pos/8:pos/8+8]) >> (pos % 8)
		if t&literal != 0 {
			dst[written] = byte(t >> 16)
			written++
			pos += t.size()
			t = c.literals.lookup(w >> t.size())
			continue
		}
		length := t.value(w)
		w >>= t.size()
		distanceToken := c.distances.lookup(w)
		distance := distanceToken.value(w)
		if t&distanceToken&number == 0 || length > shortMatch || distance > written {
			break
		}
		pos += t.size() + distanceToken.size()
		t = c.literals.lookup(w >> distanceToken.size())
		from := (*[shortMatch]byte)(dst[written-distance : written-distance+shortMatch])
		to := (*[shortMatch]byte)(dst[written : written+shortMatch])
		written += length
		if distance >= length {
			*to = *from
			continue
		}
		for i := range length {
			to[i%shortMatch] = from[i%shortMatch]
		}
	}
	d.pos = pos
	d.written = written
}

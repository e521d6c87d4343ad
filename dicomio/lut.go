package dicomio

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio/codec"
)

// lut is a modality, VOI or palette lookup table (PS3.3 C.11.1.1, C.11.2.1.1, C.7.6.3.1.5).
type lut struct {
	first   int // the input that maps to entries[0]
	entries []uint16
}

// at returns the entry nearest to an input. An input beyond either end gets the entry at that end.
func (l lut) at(v float64) float64 {
	offset := math.Floor(v+0.5) - float64(l.first)
	i := int(min(max(offset, 0), float64(len(l.entries)-1)))
	return float64(l.entries[max(i, 0)]) // a NaN may convert to a negative index
}

// top is the greatest output that the table's depth allows. The descriptor
// often overstates the depth, so the entries decide.
func (l lut) top() float64 {
	depth := max(8, bits.Len16(slices.Max(l.entries)))
	return float64(int(1)<<depth - 1)
}

// readLUT reads a table from its descriptor and data. A device may write the
// descriptor as US or SS, so the caller tells whether the input can be negative.
func readLUT(descriptor []int, words []uint16, signedInput bool) (lut, error) {
	if len(descriptor) != 3 {
		return lut{}, codec.Malformed("a lookup table's descriptor has %d values", len(descriptor))
	}
	count := int(uint16(descriptor[0]-1)) + 1 // 0 stands for 65536
	first := descriptor[1]
	if signedInput {
		first = signExtend(first, 16)
	}
	// Entries of 8 bits may be packed two to a word.
	if descriptor[2] == 8 && len(words) < count {
		packed := words
		words = nil
		for _, word := range packed {
			words = append(words, word&0xFF, word>>8)
		}
	}
	// One entry may be missing, since some devices write 65535 entries and claim 65536.
	if len(words) == 0 || len(words) < count-1 {
		return lut{}, codec.Malformed("a lookup table has %d of its %d entries", len(words), count)
	}
	return lut{first: first, entries: words[:min(count, len(words))]}, nil
}

// itemLUT reads an item of the Modality or VOI LUT Sequence.
func itemLUT(item Dataset, signedInput bool) (lut, error) {
	return readLUT(item.Ints(tag.LUTDescriptor), item.words(tag.LUTData), signedInput)
}

// words returns a table's data, which may be OW, US or SS. No table needs more
// words than a segmented one that spends three on each entry.
func (d Dataset) words(t tag.Tag) []uint16 {
	const most = 3 << 16
	data := d.Bytes(t)
	if data != nil {
		words := make([]uint16, min(len(data)/2, most))
		_, _ = binary.Decode(data, binary.LittleEndian, words) // data is long enough
		return words
	}
	ints := d.Ints(t)
	return mapped(ints[:min(len(ints), most)], func(v int) uint16 { return uint16(v) })
}

// palette reads the red, green and blue tables.
func (d Dataset) palette(signed bool) (tables [3]lut, err error) {
	for i := range tables {
		// The tags for green and blue directly follow that for red.
		channel := func(red tag.Tag) tag.Tag { return tag.Tag{Group: red.Group, Element: red.Element + uint16(i)} }
		words := d.words(channel(tag.RedPaletteColorLookupTableData))
		descriptor := d.Ints(channel(tag.RedPaletteColorLookupTableDescriptor))
		if len(words) == 0 {
			words, err = expandSegments(d.words(channel(tag.SegmentedRedPaletteColorLookupTableData)))
			if err != nil {
				return tables, err
			}
		}
		tables[i], err = readLUT(descriptor, words, signed)
		if err != nil {
			return tables, err
		}
	}
	return tables, nil
}

var errBadSegments = codec.Malformed("the segmented palette is damaged")

// expandSegments expands a segmented table (PS3.3 C.7.9.2).
func expandSegments(words []uint16) ([]uint16, error) {
	// A segment starts with one of these opcodes, and then a length.
	const (
		discrete = 0
		linear   = 1
		indirect = 2
	)
	var entries []uint16
	// expand appends the discrete or linear segment that starts s, and returns what follows it.
	expand := func(s []uint16) (rest []uint16, ok bool) {
		if len(s) < 3 || s[1] == 0 {
			return nil, false
		}
		n := int(s[1])
		switch {
		case s[0] == discrete && len(s) >= 2+n:
			entries = append(entries, s[2:2+n]...)
			return s[2+n:], true
		case s[0] == linear && len(entries) > 0:
			from := float64(entries[len(entries)-1])
			to := float64(s[2])
			for i := 1; i <= n; i++ {
				entry := from + (to-from)*float64(i)/float64(n)
				entries = append(entries, uint16(math.RoundToEven(entry)))
			}
			return s[3:], true
		}
		return nil, false
	}
	const full = 1 << 16
	rest := words
	for len(rest) > 2 && len(entries) < full {
		ok := true
		if rest[0] == indirect && len(rest) >= 4 {
			// An indirect segment repeats other segments, which start at a 32-bit offset in bytes.
			offset := int(rest[2]) | int(rest[3])<<16
			copied := words[min(offset/2, len(words)):]
			for n := rest[1]; n > 0 && ok && len(entries) < full; n-- {
				copied, ok = expand(copied)
			}
			rest = rest[4:]
		} else {
			rest, ok = expand(rest)
		}
		if !ok {
			return nil, errBadSegments
		}
	}
	return entries, nil
}

package dicomio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio/codec"
)

// decode turns the bytes of a value into what an element holds (PS3.5 6.2).
func (p *parser) decode(t tag.Tag, vr representation, raw []byte, s scope) (any, error) {
	if vr.kind == kindBytes {
		if !s.bigEndian {
			return raw, nil
		}
		size := vr.size
		if t == tag.PixelData && s.bitsAllocated >= 16 {
			size = s.bitsAllocated / 8 // whole cells are swapped, whatever the VR says
		}
		return swapped(raw, size), nil
	}
	if vr.kind == kindCode || vr.kind == kindText {
		return p.texts(t, vr, raw, s)
	}
	n := len(raw) / vr.size
	if err := p.reserve(n, 0); err != nil {
		return nil, err
	}
	if s.bigEndian {
		raw = swapped(raw, vr.size)
	}
	if vr.kind == kindFloat {
		floats := make([]float64, n)
		for i := range floats {
			floats[i] = floatAt(raw[i*vr.size:], vr.size)
		}
		return floats, nil
	}
	ints := make([]int, n)
	for i := range ints {
		ints[i] = int(uintAt(raw[i*vr.size:], vr.size))
		if vr.kind == kindSigned {
			ints[i] = signExtend(ints[i], 8*vr.size)
		}
	}
	return ints, nil
}

// reserve counts values and bytes of text against the limits, before memory is allocated for them.
func (p *parser) reserve(values, textSize int) error {
	p.values += values
	p.textSize += textSize
	if p.values > MaxValues || p.textSize > MaxTextSize {
		return overLimit("the object has more than %d values or %d MiB of text", MaxValues, MaxTextSize>>20)
	}
	return nil
}

// texts decodes a string attribute into its values. Text that is invalid in the character set does not
// stop the parse; the error is kept for [Object.TextError].
func (p *parser) texts(t tag.Tag, vr representation, raw []byte, s scope) ([]string, error) {
	if err := p.reserve(bytes.Count(raw, []byte{'\\'})+1, len(raw)); err != nil {
		return nil, err
	}
	raw = bytes.TrimRight(raw, " \x00")
	if len(raw) == 0 {
		return nil, nil
	}
	delimiters := `\`
	if vr.single {
		delimiters = ""
	} else if vr.name == "PN" {
		delimiters = `\^=`
	}
	// Text is split after it is decoded: a byte of a wide character may look like a backslash.
	text, err := s.charset.Decode(raw, delimiters)
	n := len(p.textErrors)
	alreadyReported := n > 0 && p.textErrors[n-1].attribute == p.attribute
	if err != nil && !alreadyReported {
		err = fmt.Errorf("%w: %w", codec.FormatError(tag.DebugString(t)), err)
		p.textErrors = append(p.textErrors, textError{attribute: p.attribute, err: err})
	}
	if vr.single {
		return []string{text}, nil
	}
	texts := strings.Split(text, `\`)
	for i := range texts {
		texts[i] = vr.trim(texts[i])
	}
	return texts, nil
}

// swapped returns a copy with the bytes of each word reversed.
func swapped(data []byte, size int) []byte {
	if size == 1 {
		return data
	}
	data = slices.Clone(data)
	rest := data
	// Words of two bytes, which most pixels are, are swapped four at a time.
	for ; size == 2 && len(rest) >= 8; rest = rest[8:] {
		const low = 0x00FF00FF00FF00FF
		v := binary.LittleEndian.Uint64(rest)
		binary.LittleEndian.PutUint64(rest, (v&low)<<8|(v>>8)&low)
	}
	for ; len(rest) >= size; rest = rest[size:] {
		slices.Reverse(rest[:size])
	}
	return data
}

// uintAt reads a little-endian number of up to 8 bytes.
func uintAt(data []byte, size int) (v uint64) {
	for i, b := range data[:size] {
		v |= uint64(b) << (8 * i)
	}
	return v
}

func floatAt(data []byte, size int) float64 {
	if size == 4 {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(data))
}

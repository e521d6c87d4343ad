package dicomio

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/suyashkumar/dicom"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio/charset"
	"example.com/akin/dicomio/codec"
)

// parser reads elements (PS3.5 section 7). It stands in for the library's reader,
// which trusts the lengths and the depth that a file declares.
type parser struct {
	data []byte
	pos  int
	// unread is the number of the file's bytes that follow data. If they are all pixel data,
	// pixelsAtEnd is set to the whole length of the pixel data.
	unread      int
	pixelsAtEnd int64

	// These count what has been read so far, to be checked against the limits.
	elements, values, textSize int

	attribute  tag.Tag // the top-level attribute that is being read
	textErrors []textError
}

// scope is what a data set inherits from the one that holds it.
type scope struct {
	encoding
	end     int // of the nearest enclosing value with a defined length
	depth   int
	charset charset.Set
	// charsetIsFixed tells that the caller has named the character set, whatever the data set declares.
	charsetIsFixed bool
	// These decide how to read values whose representation or word size is ambiguous.
	signedPixels  bool
	bitsAllocated int
}

// parseMeta splits off group 2. It does not rely on the group length, which may be absent or wrong.
func parseMeta(data []byte) (meta Dataset, body []byte, err error) {
	p := parser{data: data}
	s := scope{encoding: sniff(data, false), end: len(data)}
	var elements []*dicom.Element
	for {
		h, ok := s.header(data[p.pos:])
		if !ok || h.tag.Group != tag.MetadataGroup {
			return datasetOf(elements), data[p.pos:], nil
		}
		if _, err := p.next(s); err != nil {
			return Dataset{}, nil, err
		}
		e, err := p.element(h, s)
		if err != nil {
			return Dataset{}, nil, err
		}
		elements = append(elements, e)
	}
}

// datasetOf sorts the elements, and keeps the first of those that share a tag.
func datasetOf(elements []*dicom.Element) Dataset {
	slices.SortStableFunc(elements, func(a, b *dicom.Element) int { return a.Tag.Compare(b.Tag) })
	return Dataset{elements: slices.CompactFunc(elements, func(a, b *dicom.Element) bool { return a.Tag == b.Tag })}
}

// next consumes a header.
func (p *parser) next(s scope) (header, error) {
	h, ok := s.header(p.data[p.pos:s.end])
	if !ok {
		return h, p.overrun(s, "an element's header")
	}
	p.pos += h.size
	return h, p.count()
}

// count counts one more element, item or fragment against [MaxElements].
func (p *parser) count() error {
	p.elements++
	if p.elements > MaxElements {
		return overLimit("the object has more than %d elements", MaxElements)
	}
	return nil
}

// take consumes the value that h announces.
func (p *parser) take(h header, s scope) ([]byte, error) {
	if h.length > int64(s.end-p.pos) {
		return nil, p.overrun(s, fmt.Sprintf("%s, of %d bytes,", tag.DebugString(h.tag), h.length))
	}
	start := p.pos
	p.pos += int(h.length)
	return p.data[start:p.pos:p.pos], nil
}

// overrun reports something that does not fit in the file, or in the item that holds it.
func (p *parser) overrun(s scope, what string) error {
	if s.end == len(p.data) {
		return codec.Malformed("the file is cut short: %s runs past its end", what)
	}
	return codec.Malformed("%s runs past the end of its item in %s", what, tag.DebugString(p.attribute))
}

// dataset reads elements up to the end of the scope or, if delimited, up to an item delimiter.
func (p *parser) dataset(s scope, delimited bool) (Dataset, error) {
	var elements []*dicom.Element
	afterPixels := false
	for delimited || p.pos < s.end {
		if s.depth == 0 && len(elements) > 0 && p.atTrailer(s, afterPixels) {
			break
		}
		h, err := p.next(s)
		if err != nil {
			return Dataset{}, err
		}
		if h.tag.Group == tag.GroupSeqItem {
			if h.tag == tag.Item {
				after := tag.DebugString(p.attribute)
				return Dataset{}, codec.Malformed("an item stands outside a sequence, in or after %s", after)
			}
			if !delimited {
				continue // some devices write a delimiter as well as a length
			}
			if h.tag == tag.SequenceDelimitationItem {
				p.pos -= h.size // the item's own delimiter is missing; leave this one for the sequence to read
			}
			break
		}
		if s.depth == 0 {
			p.attribute = h.tag
			rest := int64(s.end - p.pos)
			// If the unread part of the file is just the rest of the pixel data, take only what is here.
			endsWithFile := p.unread > 0 && rest > 0 && h.length == rest+int64(p.unread)
			if h.tag == tag.PixelData && endsWithFile && !s.bigEndian && !afterPixels {
				p.pixelsAtEnd = h.length
				h.length = rest
			}
		}
		e, err := p.element(h, s)
		if err != nil {
			return Dataset{}, err
		}
		elements = append(elements, e)
		s.learn(e)
		afterPixels = afterPixels || e.Tag == tag.PixelData
	}
	return datasetOf(elements), nil
}

// learn notes an element that decides how later ones are read.
func (s *scope) learn(e *dicom.Element) {
	ds := Dataset{elements: []*dicom.Element{e}}
	switch e.Tag {
	case tag.SpecificCharacterSet:
		if !s.charsetIsFixed {
			s.charset = charset.New(ds.Texts(e.Tag)...)
		}
	case tag.PixelRepresentation:
		s.signedPixels = ds.intOr(e.Tag, 0) == 1
	case tag.BitsAllocated:
		s.bitsAllocated = ds.intOr(e.Tag, 0)
	}
}

// atTrailer reports whether the rest of the file is no part of the data set: zeros
// that fill a block or, after the pixel data, bytes that no later element starts with.
// What may be the start of an element is not a trailer, so that a cut there is noticed.
func (p *parser) atTrailer(s scope, afterPixels bool) bool {
	rest := p.data[p.pos:]
	onlyZeros := len(rest) >= 8 && len(bytes.TrimLeft(rest, "\x00")) == 0
	if onlyZeros && p.attribute.Group != 0 {
		return true
	}
	if !afterPixels {
		return false
	}
	if len(rest) < 2 {
		return rest[0] <= ' ' // a lone NUL, space or line end
	}
	// Only private groups near that of the pixel data, signatures and padding follow it.
	group := s.order().Uint16(rest)
	nearPixels := group>>8 == tag.PixelData.Group>>8
	if nearPixels || group == tag.DigitalSignaturesSequence.Group || group == tag.DataSetTrailingPadding.Group {
		return false
	}
	h, ok := s.header(rest)
	if !ok {
		return true
	}
	outOfOrder := group < tag.PixelData.Group || group == tag.GroupSeqItem
	tooLong := h.length > int64(len(rest)-h.size)
	return outOfOrder || tooLong
}

// element reads the value that follows h.
func (p *parser) element(h header, s scope) (*dicom.Element, error) {
	vr := h.vr
	if vr.name == "UN" {
		s.encoding = encoding{implicit: true} // PS3.5 6.2.2
	}
	if vr.kind == kindInvalid || vr.name == "UN" {
		vr = s.implicitVR(h.tag)
	}
	switch {
	case h.length == undefinedLength && h.tag == tag.PixelData:
		return p.fragments(s, true)
	case h.length == undefinedLength || vr.kind == kindSequence:
		start := p.pos
		e, err := p.sequence(h, s)
		_, broken := errors.AsType[codec.FormatError](err)
		canSkip := h.length != undefinedLength && tag.IsPrivate(h.tag.Group)
		if !broken || !canSkip {
			return e, err
		}
		// A private sequence is damaged inside. Its length is known, so keep it as plain bytes and go on.
		p.pos = start
		vr = vrNamed("UN")
	}
	raw, err := p.take(h, s)
	if err != nil {
		return nil, err
	}
	values, err := p.decode(h.tag, vr, raw, s)
	if err != nil {
		return nil, err
	}
	return newElement(h.tag, vr.name, values), nil
}

// implicitVR chooses among the dictionary's representations (PS3.5 A.1).
func (s scope) implicitVR(t tag.Tag) representation {
	names := dictionaryVRs(t)
	switch {
	case slices.Contains(names, "OW"):
		return vrNamed("OW")
	case s.signedPixels && slices.Contains(names, "SS"):
		return vrNamed("SS")
	}
	return vrNamed(names[0])
}

// sequence reads the items of the sequence that h announces.
func (p *parser) sequence(h header, s scope) (*dicom.Element, error) {
	s.depth++
	if s.depth > MaxDepth {
		return nil, overLimit("sequences are nested more than %d deep", MaxDepth)
	}
	s, delimited, err := p.enter(h, s)
	if err != nil {
		return nil, err
	}
	var items [][]*dicom.Element
	for delimited || p.pos < s.end {
		item, err := p.next(s)
		if err != nil {
			return nil, err
		}
		if item.tag == tag.SequenceDelimitationItem && delimited {
			break
		}
		if item.tag == tag.SequenceDelimitationItem || item.tag == tag.ItemDelimitationItem {
			continue // some devices write a delimiter as well as a length
		}
		if item.tag != tag.Item {
			return nil, codec.Malformed("the sequence %s holds %s in place of an item", tag.DebugString(h.tag), item.tag)
		}
		inner, itemDelimited, err := p.enter(item, s)
		if err != nil {
			return nil, err
		}
		if h.vr.name == "UN" {
			// The items should have implicit VR, but some archives only relabel an explicit sequence.
			inner.implicit = sniff(p.data[p.pos:inner.end], false).implicit
		}
		ds, err := p.dataset(inner, itemDelimited)
		if err != nil {
			return nil, err
		}
		items = append(items, ds.elements)
	}
	return newElement(h.tag, "SQ", items), nil
}

// enter narrows the scope to the value that h announces. If the value has no defined length,
// the scope stays as it is and delimited is true.
func (p *parser) enter(h header, s scope) (inner scope, delimited bool, err error) {
	if h.length == undefinedLength {
		return s, true, nil
	}
	start := p.pos
	_, err = p.take(h, s)
	s.end = p.pos
	p.pos = start
	return s, false, err
}

// fragments reads encapsulated pixel data (PS3.5 A.4). Each of the element's
// "frames" is one item; the first is the Basic Offset Table.
func (p *parser) fragments(s scope, delimited bool) (*dicom.Element, error) {
	info := dicom.PixelDataInfo{IsEncapsulated: true}
	for delimited || p.pos < s.end {
		h, err := p.next(s)
		if err != nil {
			return nil, err
		}
		if h.tag == tag.SequenceDelimitationItem {
			break
		}
		if h.tag != tag.Item {
			return nil, codec.Malformed("the pixel data holds %s in place of a fragment", h.tag)
		}
		data, err := p.take(h, s)
		if err != nil {
			return nil, err
		}
		info.Frames = append(info.Frames, fragment(data))
	}
	return newElement(tag.PixelData, "OB", info), nil
}

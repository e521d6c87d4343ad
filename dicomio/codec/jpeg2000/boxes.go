package jpeg2000

import "bytes"

const signatureBox = "\x00\x00\x00\x0cjP  \r\n\x87\n"

// file holds what matters in the boxes of a JP2 file (Annex I). DICOM forbids the boxes, but some writers keep them.
type file struct {
	codestream []byte
	// ycc is set if the colour space is sYCC. The colour space sRGB is ignored,
	// since writers declare it for any three components.
	ycc bool
	// definitions are the entries of the channel definition box.
	definitions []byte
}

// unwrap finds the codestream in a JP2 file. Any other stream is taken for a bare codestream.
func unwrap(stream []byte) (file, error) {
	if !bytes.HasPrefix(stream, []byte(signatureBox)) {
		return file{codestream: stream}, nil
	}
	var f file
	c := cursor{rest: stream}
	for !c.short {
		// A box's length includes its header (I.4).
		length := c.u32()
		kind := string(c.take(4))
		switch length {
		case 0: // the box runs to the end of the file
			length = len(c.rest)
		case 1: // the length follows in 8 bytes
			length = c.number(8) - 16
		default:
			length -= 8
		}
		switch kind {
		case "jp2h": // the header box only contains other boxes, so read on into it
			continue
		case "jp2c": // the box's length is not needed, as the codestream shows its own end
			f.codestream = c.rest
			return f, nil
		case "pclr":
			return f, unsupported("a JP2 palette")
		}
		body := c.take(length)
		const (
			enumerated = 1 // the method of a colour box that gives its colour space by number (I.5.3.3)
			sYCC       = "\x00\x00\x00\x12"
		)
		if kind == "colr" && len(body) >= 7 && body[0] == enumerated {
			f.ycc = string(body[3:7]) == sYCC
		} else if kind == "cdef" && len(body) >= 2 {
			f.definitions = body[2:]
		}
	}
	return f, malformed("the JP2 file ends before its codestream")
}

// channels returns the place of each component in a pixel. They keep their
// order unless the file gives each one a colour of its own (I.5.3.6).
func (f file) channels(components int) [maxComponents]int {
	var places [maxComponents]int
	// These are sets, with a bit for each component that has a place and for each place that has a component.
	var defined, taken int
	c := cursor{rest: f.definitions}
	for len(c.rest) >= 6 {
		component := c.u16()
		kind := c.u16()
		colour := c.u16() // counted from 1
		isColour := kind == 0 && colour >= 1 && colour <= components
		if isColour && component < components && defined>>component&1 == 0 {
			places[component] = colour - 1
			defined |= 1 << component
			taken |= 1 << (colour - 1)
		}
	}
	everyPlace := 1<<components - 1
	if taken != everyPlace {
		return [...]int{0, 1, 2, 3}
	}
	return places
}

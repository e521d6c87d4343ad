package jpeg2000

import "bytes"

const signatureBox = "\x00\x00\x00\x0cjP  \r\n\x87\n"

// file is what matters of the boxes of Annex I. DICOM forbids them, but some writers keep them.
type file struct {
	codestream []byte
	// ycc is set by the colour space sYCC. That a file says sRGB
	// tells nothing, since writers say so of any three components.
	ycc bool
	// definitions are the entries of the channel definition box.
	definitions []byte
}

func unwrap(stream []byte) (file, error) {
	if !bytes.HasPrefix(stream, []byte(signatureBox)) {
		return file{codestream: stream}, nil
	}
	var f file
	for c := (cursor{rest: stream}); !c.short; {
		length := c.u32()
		kind := string(c.take(4))
		switch length {
		case 0:
			length = len(c.rest)
		case 1:
			length = c.number(8) - 16
		default:
			length -= 8
		}
		switch kind {
		case "jp2h": // its boxes follow
			continue
		case "jp2c": // the codestream knows its own end
			f.codestream = c.rest
			return f, nil
		case "pclr":
			return f, unsupported("a JP2 palette")
		}
		body := c.take(length)
		if kind == "colr" && len(body) >= 7 && body[0] == 1 {
			f.ycc = string(body[3:7]) == "\x00\x00\x00\x12"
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
	var defined, taken int
	for c := (cursor{rest: f.definitions}); len(c.rest) >= 6; {
		component := c.u16()
		kind := c.u16()
		colour := c.u16()
		if kind == 0 && component < components && colour >= 1 && colour <= components {
			if defined>>component&1 == 0 {
				places[component] = colour - 1
				defined = defined | 1<<component
				taken = taken | 1<<(colour-1)
			}
		}
	}
	if taken != 1<<components-1 {
		return [...]int{0, 1, 2, 3}
	}
	return places
}

package marker

import (
	"fmt"
	"slices"

	"example.com/akin/dicomio/codec"
)

// MaxComponents is the most components that a scan may hold. Frames with more are not supported either.
const MaxComponents = 4

// These bound the work that a short stream can ask for. Progressive encoders write about ten scans.
const (
	maxScans    = 100
	maxSegments = 1000
)

// Image is the structure of a stream.
type Image struct {
	Process       byte // the SOF marker
	Precision     int
	Width, Height int
	Components    []Component
	Scans         []Scan
}

// Component is one entry of the frame header (T.81 B.2.2).
type Component struct {
	ID         byte
	H, V       int // sampling factors; 1 if it is the only component
	QuantTable int
	coded      bool // a scan of it has been met
}

// Scan is a scan header (T.81 B.2.3) with its data.
type Scan struct {
	// Setup holds the table and application segments since the scan before.
	Setup           []Segment
	Members         []Member
	Ss              int // the predictor in lossless JPEG, and NEAR in JPEG-LS
	Se              int // the interleave mode ILV in JPEG-LS
	Al              int // the point transform in both
	RestartInterval int
	Data            []byte
}

// Member is a component's part in a scan.
type Member struct {
	Component int // index into Image.Components
	Tables    int // Td and Ta in JPEG, the mapping table in JPEG-LS
}

// Parse reads the structure of a stream, and checks that every component has a scan. Only a
// progressive stream must end with EOI; any other is complete once each component has been coded.
func Parse(stream []byte) (*Image, error) {
	rest := SkipFill(stream)
	if len(rest) == 0 || rest[0] != SOI || stream[0] != 0xFF {
		return nil, codec.Malformed("the stream does not start with a JPEG SOI marker")
	}
	p := parser{rest: stream}
	for !p.done {
		segment, err := p.rest.next()
		if err != nil {
			return nil, err
		}
		if err := p.take(segment); err != nil {
			return nil, err
		}
	}
	return &p.Image, nil
}

type parser struct {
	Image
	rest            cursor
	setup           []Segment
	segments        int
	restartInterval int
	done            bool
}

// take adds what a segment says to the image.
func (p *parser) take(s Segment) error {
	switch s.Code {
	case endOfStream, EOI:
		if s.Code == endOfStream || !p.allCoded() {
			return codec.Malformed("the JPEG stream ends before its last scan")
		}
		p.done = true
	case SOI: // a SPIFF header ends with a second SOI, so that is allowed before the frame header
		if p.Process != 0 {
			return codec.Malformed("a second JPEG image starts inside the first")
		}
	case SOS:
		return p.scan(s.Body)
	case DRI: // JPEG-LS allows a wider field (T.87 C.2.5).
		if len(s.Body) < 2 || len(s.Body) > 4 {
			return codec.Malformed("the JPEG DRI segment has %d bytes", len(s.Body))
		}
		p.restartInterval = Uint(s.Body)
	case DHT, DQT, LSE, APP0, APP8, APP14:
		p.segments++
		if p.segments > maxSegments {
			reason := fmt.Sprintf("the JPEG stream has more than %d table and application segments", maxSegments)
			return codec.LimitError(reason)
		}
		p.setup = append(p.setup, s)
	case SOF0, SOF1, SOF2, SOF3, SOF55:
		return p.frame(s)
	default:
		otherProcess := SOF0 <= s.Code && s.Code <= SOF15
		if otherProcess || s.Code == DHP || s.Code == SOF57 {
			return codec.Unsupported("hierarchical or arithmetic-coded JPEG (marker FF%02X)", s.Code)
		}
	}
	return nil
}

func (p *parser) allCoded() bool {
	return p.Process != 0 && !slices.ContainsFunc(p.Components, func(c Component) bool { return !c.coded })
}

// frame reads a frame header (T.81 B.2.2): six fixed bytes, the last of which counts the components,
// and then three bytes for each component.
func (p *parser) frame(s Segment) error {
	b := s.Body
	if p.Process != 0 {
		return codec.Malformed("the JPEG stream has two frame headers")
	}
	if len(b) < 9 || len(b) != 6+3*int(b[5]) {
		return codec.Malformed("the JPEG frame header has a wrong length, %d bytes", len(b))
	}
	p.Process = s.Code
	p.Precision = int(b[0])
	p.Height = Uint(b[1:3])
	p.Width = Uint(b[3:5])
	components := b[5]
	if p.Precision < 2 || p.Precision > 16 {
		return codec.Malformed("the JPEG frame header declares %d bits a sample", p.Precision)
	}
	if components > MaxComponents {
		return codec.Unsupported("JPEG with %d components", components)
	}
	for entry := range slices.Chunk(b[6:], 3) {
		c := Component{ID: entry[0], H: int(entry[1] >> 4), V: int(entry[1] & 15), QuantTable: int(entry[2])}
		if components == 1 {
			c.H = 1
			c.V = 1
		}
		if c.H < 1 || c.H > 4 || c.V < 1 || c.V > 4 {
			return codec.Malformed("JPEG component %d has sampling factors %d×%d", c.ID, c.H, c.V)
		}
		p.Components = append(p.Components, c)
	}
	return nil
}

// scan reads a scan header (T.81 B.2.3), and the coded data after it. The header has a count of
// components, two bytes for each, and three more bytes.
func (p *parser) scan(b []byte) error {
	if p.Process == 0 {
		return codec.Malformed("a JPEG scan comes before the frame header")
	}
	if len(b) < 6 || len(b) != 4+2*int(b[0]) {
		return codec.Malformed("a JPEG scan header has a wrong length, %d bytes", len(b))
	}
	if len(p.Scans) == maxScans {
		return codec.LimitError(fmt.Sprintf("the JPEG stream has more than %d scans", maxScans))
	}
	entries := b[1 : len(b)-3]
	tail := b[len(b)-3:]
	scan := Scan{
		Setup:           p.setup,
		Ss:              int(tail[0]),
		Se:              int(tail[1]),
		Al:              int(tail[2] & 15),
		RestartInterval: p.restartInterval,
	}
	p.setup = nil
	progressive := p.Process == SOF2
	for entry := range slices.Chunk(entries, 2) {
		// Some encoders give all components one ID; they are then taken in order.
		i := slices.IndexFunc(p.Components, func(c Component) bool {
			return c.ID == entry[0] && (progressive || !c.coded)
		})
		if i < 0 && len(p.Components) == 1 && !p.allCoded() {
			i = 0 // A wrong ID can only mean the one component.
		}
		if i < 0 {
			return codec.Malformed("a JPEG scan names component %d, which is unknown or already coded", entry[0])
		}
		// A progressive component counts as coded once it has had a scan of its DC coefficients.
		if !progressive || scan.Ss == 0 {
			p.Components[i].coded = true
		}
		scan.Members = append(scan.Members, Member{Component: i, Tables: int(entry[1])})
	}
	firstCode := byte(0x01) // JPEG stuffs a zero byte after FF
	if p.Process == SOF55 {
		firstCode = 0x80 // JPEG-LS stuffs a zero bit
	}
	scan.Data = p.rest.codedData(firstCode)
	p.Scans = append(p.Scans, scan)
	p.done = !progressive && p.allCoded()

	// A DNL segment after the first scan gives or corrects the height (T.81 B.2.5).
	ahead := p.rest
	if len(p.Scans) == 1 {
		s, err := ahead.next()
		if err == nil && s.Code == DNL && len(s.Body) <= 4 {
			p.Height = Uint(s.Body)
		}
	}
	return nil
}

// Subsampled reports whether any component has a sampling factor other than 1.
func (m *Image) Subsampled() bool {
	return slices.ContainsFunc(m.Components, func(c Component) bool { return c.H != 1 || c.V != 1 })
}

// CheckData refuses, before the image is allocated, a stream whose scans hold
// fewer bits than any coding of the image needs.
func (m *Image) CheckData(leastBits int) error {
	n := 0
	for _, scan := range m.Scans {
		n += len(scan.Data)
	}
	if n < leastBits/8 {
		return codec.Malformed("%d bytes of JPEG data cannot hold %d×%d pixels", n, m.Width, m.Height)
	}
	return nil
}

// NewFrame allocates a frame with the image's components and precision.
func (m *Image) NewFrame(width, height int) *codec.Frame {
	n := len(m.Components)
	return &codec.Frame{
		Width:      width,
		Height:     height,
		Components: n,
		Precision:  m.Precision,
		Samples:    make([]uint16, width*height*n),
	}
}

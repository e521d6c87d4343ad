package jpeg2000

import (
	"image"
	"math"

	"example.com/akin/dicomio/codec"
)

// The markers of Table A.2 that are not simply skipped.
const (
	markerSOC = 0xFF4F
	markerSIZ = 0xFF51
	markerCOD = 0xFF52
	markerCOC = 0xFF53
	markerQCD = 0xFF5C
	markerQCC = 0xFF5D
	markerRGN = 0xFF5E
	markerPOC = 0xFF5F
	markerPPM = 0xFF60
	markerPPT = 0xFF61
	markerSOT = 0xFF90
	markerSOP = 0xFF91
	markerEPH = 0xFF92
	markerSOD = 0xFF93
	markerEOC = 0xFFD9
)

const (
	maxComponents = 4
	maxPrecision  = 16
	maxLevels     = 32
	maxTiles      = 65535
	minTilePart   = 14 // bytes of SOT and SOD
)

// codestream is a stream split at its markers (Annex A).
type codestream struct {
	area      image.Rectangle // the image on the reference grid
	firstTile image.Rectangle // before it is cut to the area
	across    int             // tiles in a row
	spacing   []image.Point   // of each component's samples
	precision int
	signed    bool
	main      header
	tiles     []codedTile
}

// codedTile gathers the parts of a tile.
type codedTile struct {
	header
	parts [][]byte
	// packetHeaders are those that PPM or PPT keep apart from the packets.
	packetHeaders []byte
}

func parseCodestream(stream []byte, opts codec.Options) (*codestream, error) {
	c := &cursor{rest: stream}
	if c.u16() != markerSOC || c.u16() != markerSIZ {
		return nil, malformed("the stream does not start with SOC and SIZ")
	}
	cs := new(codestream)
	if err := cs.parseSIZ(c.segment(), opts, len(stream)); err != nil {
		return nil, err
	}
	packed, err := cs.main.parse(c, markerSOT, len(cs.spacing))
	if err != nil {
		return nil, err
	}
	if cs.main.style == nil || cs.main.quantisation == nil {
		return nil, malformed("the main header lacks COD or QCD")
	}
	var ppm *cursor
	if packed != nil {
		ppm = &cursor{rest: packed}
	}
	// What follows the last tile-part, be it EOC or padding, does not
	// matter: a missing part shows as missing packets.
	for c.at(markerSOT) {
		if err := cs.parseTilePart(c, ppm); err != nil {
			return nil, err
		}
	}
	for i := range cs.tiles {
		if cs.tiles[i].parts == nil {
			return nil, malformed("the stream is cut short: tile %d of %d is missing", i, len(cs.tiles))
		}
	}
	return cs, nil
}

// parseSIZ reads the sizes of the image, its tiles and its components (A.5.1).
func (cs *codestream) parseSIZ(c *cursor, opts codec.Options, streamLength int) error {
	point := func() image.Point { return image.Pt(c.u32(), c.u32()) }
	capabilities := c.u16()
	cs.area.Max = point()
	cs.area.Min = point()
	tileSize := point()
	cs.firstTile.Min = point()
	cs.firstTile.Max = cs.firstTile.Min.Add(tileSize)
	components := c.u16()
	if c.short || len(c.rest) != 3*components {
		return malformed("SIZ is cut short or has the wrong length")
	}
	// Bit 15 announces T.801; the low bits then name the extensions that are needed.
	if capabilities&0x8000 != 0 && capabilities&0x0FFF != 0 {
		return unsupported("the extensions of Part 2 (capabilities %#04x)", capabilities)
	}
	if err := opts.CheckSize(cs.area.Dx(), cs.area.Dy(), components); err != nil {
		return err
	}
	if components > maxComponents {
		return unsupported("%d components, more than %d", components, maxComponents)
	}
	if max(cs.area.Max.X, cs.area.Max.Y) > math.MaxInt32 {
		return unsupported("an image that reaches %v on the reference grid", cs.area.Max)
	}
	depth := int(c.rest[0])
	cs.precision = depth&0x7F + 1
	cs.signed = depth&0x80 != 0
	if cs.precision > maxPrecision {
		return unsupported("%d bits a sample, more than %d", cs.precision, maxPrecision)
	}
	for range components {
		if c.u8() != depth {
			return unsupported("components that differ in precision or sign")
		}
		spacing := image.Pt(c.u8(), c.u8())
		if spacing.X == 0 || spacing.Y == 0 {
			return malformed("a component's samples are %v apart", spacing)
		}
		cs.spacing = append(cs.spacing, spacing)
	}
	if !cs.everyComponentIn(cs.area) {
		return malformed("a component has no samples")
	}
	if !cs.area.Min.In(cs.firstTile) {
		return malformed("the first tile, %v, misses the image's corner, %v", cs.firstTile, cs.area.Min)
	}
	count := shrink(cs.area.Sub(cs.firstTile.Min), tileSize.X, tileSize.Y).Max
	if count.X*count.Y > min(maxTiles, streamLength/minTilePart) {
		return malformed("%d×%d tiles do not fit in a stream of %d bytes", count.X, count.Y, streamLength)
	}
	cs.across = count.X
	cs.tiles = make([]codedTile, count.X*count.Y)
	return nil
}

// everyComponentIn reports whether each component has at least one sample in an area of the reference grid.
func (cs *codestream) everyComponentIn(area image.Rectangle) bool {
	for _, s := range cs.spacing {
		if shrink(area, s.X, s.Y).Empty() {
			return false
		}
	}
	return true
}

// tileArea returns a tile's part of the image on the reference grid (B.3).
func (cs *codestream) tileArea(index int) image.Rectangle {
	size := cs.firstTile.Size()
	column := index % cs.across
	row := index / cs.across
	return cs.firstTile.Add(image.Pt(column*size.X, row*size.Y)).Intersect(cs.area)
}

// parseTilePart reads one part of a tile (A.4.2). It ignores the part's number and the count of parts,
// which writers get wrong. If the main header has PPM segments, ppm holds their unread packet headers.
func (cs *codestream) parseTilePart(c, ppm *cursor) error {
	const sotLength = 12
	sot := cursor{rest: c.take(sotLength)}
	sot.take(4) // the marker and its length
	index := sot.u16()
	length := sot.u32()
	if length == 0 { // the part runs to EOC
		length = sotLength + beforeEOC(c.rest)
	}
	part := &cursor{rest: c.take(length - sotLength)}
	if c.short {
		return malformed("the stream is cut short in a part of tile %d", index)
	}
	if index >= len(cs.tiles) {
		return malformed("a part belongs to tile %d of %d", index, len(cs.tiles))
	}
	if length == sotLength { // some writers leave SOD out of an empty part
		return nil
	}
	t := &cs.tiles[index]
	packed, err := t.parse(part, markerSOD, len(cs.spacing))
	if err != nil {
		return err
	}
	if ppm != nil { // A.7.4
		packed = ppm.take(ppm.u32())
		if ppm.short {
			return malformed("PPM lacks the packet headers of tile %d", index)
		}
	}
	t.packetHeaders = append(t.packetHeaders, packed...)
	t.parts = append(t.parts, part.rest[2:]) // the packets follow the marker SOD
	return nil
}

// beforeEOC returns the length of data less a final EOC marker and the padding after that.
func beforeEOC(data []byte) int {
	end := len(data)
	for end > 0 && (data[end-1] == 0 || data[end-1] == 0xFF) {
		end--
	}
	last := cursor{rest: data[max(0, end-2):]}
	if last.at(markerEOC) {
		return max(0, end-2)
	}
	return len(data)
}

package jpeg2000

import (
	"cmp"
	"image"

	"example.com/akin/dicomio/codec/jpeg2000/internal/block"
)

// tile is the division of a tile into resolutions, precincts and code-blocks (B.5 to B.7).
type tile struct {
	*tileStyle
	components []tileComponent
	precincts  []precinct
}

type tileComponent struct {
	*coding
	quantisation *quantisation
	roiShift     int
	resolutions  []resolution
}

type resolution struct {
	*coding
	component, index int
	skipped          bool // it is finer than the reduced frame, so its data is not decoded
	bounds           image.Rectangle
	// grid is the range of the precincts' indices, and precincts lists them row by row.
	grid      image.Rectangle
	precincts []precinct
}

type precinct struct {
	resolution *resolution
	index      image.Point
	position   image.Point // where a progression meets it on the reference grid
	layers     int         // read so far
	// bands is nil until a packet is not empty.
	bands []precinctBand
}

// precinctBand is the code-blocks that a precinct has in one sub-band.
type precinctBand struct {
	grid                  image.Rectangle // the range of their indices
	blocks                []codeBlock
	inclusion, zeroPlanes tagTree
}

// layOut divides a tile into resolutions and precincts.
func (d *decoder) layOut(coded *codedTile, area image.Rectangle) (*tile, error) {
	t := &tile{tileStyle: cmp.Or(coded.style, d.main.style), components: make([]tileComponent, len(d.spacing))}
	precincts := 0
	for c, spacing := range d.spacing {
		tc := &t.components[c]
		*tc = tileComponent{
			coding:       d.coding(coded, c),
			quantisation: d.quantisation(coded, c),
			roiShift:     d.roiShift(coded, c),
		}
		q := tc.quantisation
		if !q.derived && len(q.steps) <= 3*tc.levels {
			return nil, malformed("%d step sizes for %d sub-bands", len(q.steps), 3*tc.levels+1)
		}
		tc.resolutions = make([]resolution, tc.levels+1)
		for r := range tc.resolutions {
			res := &tc.resolutions[r]
			finer := tc.levels - r
			*res = resolution{coding: tc.coding, component: c, index: r, skipped: finer < d.reduction}
			res.bounds = shrink(area, spacing.X<<finer, spacing.Y<<finer)
			res.grid = cover(res.bounds, tc.precinctSize(r))
			precincts += res.grid.Dx() * res.grid.Dy()
		}
	}

	// Each precinct has a packet in each layer, and no packet is shorter than a byte.
	size := len(coded.packetHeaders)
	for _, part := range coded.parts {
		size += len(part)
	}
	if precincts > size/t.layers {
		return nil, malformed("the stream is cut short: %d bytes for %d layers of %d precincts", size, t.layers, precincts)
	}
	d.used = 0
	if err := d.spend(0, precincts*precinctBytes); err != nil {
		return nil, err
	}
	t.precincts = make([]precinct, 0, precincts)
	for c, spacing := range d.spacing {
		for r := range t.components[c].resolutions {
			t.addPrecincts(&t.components[c].resolutions[r], area.Min, spacing)
		}
	}
	return t, nil
}

// addPrecincts appends the precincts of a resolution to the tile's. Corner is the tile's top left corner.
func (t *tile) addPrecincts(res *resolution, corner, spacing image.Point) {
	start := len(t.precincts)
	finer := res.levels - res.index
	size := res.precinctSize(res.index).Add(image.Pt(finer, finer))
	for y := res.grid.Min.Y; y < res.grid.Max.Y; y++ {
		for x := res.grid.Min.X; x < res.grid.Max.X; x++ {
			position := image.Pt(max(corner.X, (x*spacing.X)<<size.X), max(corner.Y, (y*spacing.Y)<<size.Y))
			t.precincts = append(t.precincts, precinct{resolution: res, index: image.Pt(x, y), position: position})
		}
	}
	res.precincts = t.precincts[start:]
}

// orientations lists the sub-bands in the order of a packet.
func (res *resolution) orientations() []block.Orientation {
	if res.index == 0 {
		return []block.Orientation{block.LL}
	}
	return []block.Orientation{block.HL, block.LH, block.HH}
}

// subband is the geometry of a sub-band in its own coordinates. The sizes are exponents of 2.
type subband struct {
	bounds                  image.Rectangle
	precinctSize, blockSize image.Point
}

func (res *resolution) subband(o block.Orientation) subband {
	s := subband{bounds: res.bounds, precinctSize: res.precinctSize(res.index)}
	if res.index > 0 {
		// A high-pass direction takes the odd positions of the resolution (B.5).
		parity := image.Pt(int(o&1), int(o>>1))
		s.bounds = shrink(res.bounds.Sub(parity), 2, 2)
		s.precinctSize = s.precinctSize.Sub(image.Pt(1, 1))
	}
	s.blockSize = image.Pt(min(res.blockSize.X, s.precinctSize.X), min(res.blockSize.Y, s.precinctSize.Y))
	return s
}

// divide finds the code-blocks of a precinct, but allocates none of them.
func (p *precinct) divide() {
	orientations := p.resolution.orientations()
	p.bands = make([]precinctBand, len(orientations))
	for i, o := range orientations {
		s := p.resolution.subband(o)
		p.bands[i].grid = cover(cell(p.index, s.precinctSize).Intersect(s.bounds), s.blockSize)
	}
}

// block returns the code-block with an index in a sub-band, or nil if all packets of its precinct were empty.
func (res *resolution) block(o block.Orientation, s subband, index image.Point) *codeBlock {
	shift := s.precinctSize.Sub(s.blockSize)
	p := &res.precincts[offset(res.grid, image.Pt(index.X>>shift.X, index.Y>>shift.Y))]
	if p.bands == nil {
		return nil
	}
	band := &p.bands[max(o, 1)-1] // LL is alone in its precinct, and HL is the first of the other three
	return &band.blocks[offset(band.grid, index)]
}

// cell returns one cell of a partition that starts at the origin. Its size is in exponents of 2.
func cell(index, size image.Point) image.Rectangle {
	return image.Rect(index.X<<size.X, index.Y<<size.Y, (index.X+1)<<size.X, (index.Y+1)<<size.Y)
}

// cover returns the indices of the cells that meet a rectangle.
func cover(r image.Rectangle, size image.Point) image.Rectangle {
	if r.Empty() {
		return image.Rectangle{}
	}
	return image.Rect(r.Min.X>>size.X, r.Min.Y>>size.Y, (r.Max.X-1)>>size.X+1, (r.Max.Y-1)>>size.Y+1)
}

// offset counts the points of a rectangle that come before p, row by row.
func offset(r image.Rectangle, p image.Point) int {
	return (p.Y-r.Min.Y)*r.Dx() + p.X - r.Min.X
}

package dicomio

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/rle"
)

// colourModel is a photometric interpretation, without the subsampling (PS3.3 C.7.6.3.1.2).
type colourModel uint8

const (
	monochrome colourModel = iota
	paletteColour
	rgb
	ybrFull
	ybrPartial
)

var colourModels = map[string]colourModel{
	"MONOCHROME1":     monochrome,
	"MONOCHROME2":     monochrome,
	"PALETTE COLOR":   paletteColour,
	"RGB":             rgb,
	"YBR_FULL":        ybrFull,
	"YBR_FULL_422":    ybrFull,
	"YBR_PARTIAL_422": ybrPartial,
	"YBR_PARTIAL_420": ybrPartial,
	// The JPEG 2000 decoder turns these two into RGB.
	"YBR_RCT": rgb,
	"YBR_ICT": rgb,
}

// cellFormat tells where the stored value lies in a pixel cell (PS3.5 8.1.1).
type cellFormat struct {
	allocated int // Bits Allocated
	stored    int // Bits Stored
	shift     int // the number of bits below the value
	signed    bool
	float     bool
	// saturate is set after a lossy or reduced decode, which can overshoot the stored bits. Such a cell
	// then counts as the greatest value. Otherwise the bits above the value are an overlay, and are ignored.
	saturate bool
}

// value returns the stored value in a cell.
func (f cellFormat) value(cell uint64) float64 {
	switch {
	case f.float && f.allocated == 32:
		return float64(math.Float32frombits(uint32(cell)))
	case f.float:
		return math.Float64frombits(cell)
	case f.signed:
		return float64(signExtend(int(cell>>f.shift), f.stored))
	case f.saturate:
		return float64(min(cell, 1<<f.stored-1))
	}
	return float64(cell >> f.shift & (1<<f.stored - 1))
}

// raster is one frame. It hands out a row at a time, so that no whole copy is made.
type raster struct {
	width, height, channels int
	model                   colourModel
	cellFormat
	// row returns the interleaved cells of a row, valid until the next call and not to be changed.
	// It is nil for cells of more than 16 bits, which cell returns one by one.
	row  func(y int) []uint16
	cell func(pixel, channel int) uint64
	// err tells that a row could not be read from its file. Check it after the last one.
	err error
	// approximate is set if a decoder has left detail out, or may have.
	approximate bool
	// rleDecoder holds the memory of an RLE frame, and is nil for any other.
	rleDecoder *rle.Decoder
}

// release lets later frames use the raster's memory. The raster must not be read afterwards.
func (r *raster) release() {
	if r.rleDecoder != nil {
		rleDecoders.Put(r.rleDecoder)
	}
	*r = raster{}
}

// detail is what a decode may leave out, as in [codec.Options]. The zero value is exact.
type detail struct{ minSide, step int }

// cells returns a function that gives any cell of a row, until another row is read.
func (r *raster) cells(y int) func(i int) uint64 {
	if r.row == nil {
		return func(i int) uint64 { return r.cell(y*r.width+i/r.channels, i%r.channels) }
	}
	row := r.row(y)
	return func(i int) uint64 { return uint64(row[i]) }
}

// values fills dst with the stored values of a row.
func (r *raster) values(y int, dst []float64) {
	cell := r.cells(y)
	for i := range dst {
		dst[i] = r.value(cell(i))
	}
}

// eachRow calls f with the stored values of every row, which f may change.
func (r *raster) eachRow(f func(y int, values []float64)) {
	values := make([]float64, r.width*r.channels)
	for y := range r.height {
		r.values(y, values)
		f(y, values)
	}
}

// pixelTag finds the attribute that holds the pixels.
func (o *Object) pixelTag() (tag.Tag, bool) {
	if !o.Has(tag.Rows) && !o.Has(tag.Columns) {
		return tag.Tag{}, false
	}
	if o.pixelFile != nil {
		return tag.PixelData, true
	}
	for _, t := range []tag.Tag{tag.PixelData, tag.FloatPixelData, tag.DoubleFloatPixelData} {
		data, native := o.value(t).([]byte)
		isEmpty := native && len(data) == 0
		if o.Has(t) && !isEmpty {
			return t, true
		}
	}
	return tag.Tag{}, false
}

// Frames returns the number of frames that the object declares, or 0 if it has no pixels.
func (o *Object) Frames() int {
	if _, ok := o.pixelTag(); !ok {
		return 0
	}
	return max(1, o.intOr(tag.NumberOfFrames, 1))
}

func (o *Object) photometric() string {
	return strings.ToUpper(o.Text(tag.PhotometricInterpretation))
}

// raster decodes a frame.
func (o *Object) raster(frame int, want detail) (*raster, error) {
	t, ok := o.pixelTag()
	if !ok && o.Has(tag.BitsAllocated) {
		return nil, fmt.Errorf("%w, though it describes an image: it may be cut short", ErrNoPixels)
	}
	if !ok {
		return nil, ErrNoPixels
	}
	if frame < 0 || frame >= o.Frames() {
		return nil, fmt.Errorf("there is no frame %d: the image has frames 0 to %d", frame, o.Frames()-1)
	}
	r, err := o.describe(t)
	if err != nil {
		return nil, err
	}
	items, err := o.encapsulated()
	if err != nil {
		return nil, err
	}
	if items == nil {
		err = o.native(r, o.Bytes(t), frame)
	} else {
		err = o.decompress(r, items, frame, want)
	}
	if err != nil {
		return nil, err
	}
	// The number of samples outweighs a photometric interpretation that contradicts it.
	switch {
	case r.channels == 1 && r.model != paletteColour:
		r.model = monochrome
	case r.channels == 3 && (r.model == monochrome || r.model == paletteColour):
		r.model = rgb
	case r.channels != 1 && r.channels != 3:
		return nil, codec.Unsupported("%d samples in a pixel", r.channels)
	}
	return r, nil
}

// describe reads the Image Pixel module (PS3.3 C.7.6.3).
func (o *Object) describe(pixels tag.Tag) (*raster, error) {
	r := &raster{
		width:    o.intOr(tag.Columns, 0),
		height:   o.intOr(tag.Rows, 0),
		channels: o.intOr(tag.SamplesPerPixel, 1),
		cellFormat: cellFormat{
			allocated: o.intOr(tag.BitsAllocated, 0),
			signed:    o.intOr(tag.PixelRepresentation, 0) == 1,
			float:     pixels != tag.PixelData,
		},
	}
	if err := (codec.Options{}).CheckSize(r.width, r.height, r.channels); err != nil {
		return nil, err
	}
	if max(r.width, r.height) > math.MaxUint16 || r.channels > 4 {
		return nil, codec.Malformed("the image is %d×%d with %d samples in a pixel", r.width, r.height, r.channels)
	}
	var known bool
	r.model, known = colourModels[o.photometric()]
	if !known && r.channels > 1 && o.photometric() != "" {
		return nil, codec.Unsupported("the photometric interpretation %.16q", o.photometric())
	}
	if r.float {
		r.allocated = 8 * vrNamed(dictionaryVRs(pixels)[0]).size
	}
	if r.allocated < 1 || r.allocated > 64 {
		return nil, codec.Malformed("Bits Allocated is %d", r.allocated)
	}
	r.stored = o.intOr(tag.BitsStored, 0)
	if r.stored < 1 || r.stored > r.allocated {
		r.stored = r.allocated
	}
	return r, nil
}

// mayBeShifted reports whether High Bit says that the values do not lie at the bottom of their cells.
func (f cellFormat) mayBeShifted(highBit int) bool {
	return highBit >= f.stored && highBit < f.allocated
}

// alignTo applies High Bit. Some devices set it to the top of the cell while the values lie at the
// bottom. So it is believed only if some cell uses the bits above Bits Stored, other than for its sign.
func (r *raster) alignTo(highBit int) {
	if !r.mayBeShifted(highBit) || r.row == nil {
		return
	}
	usesHighBits := func(cell uint16) bool {
		if cell>>r.stored == 0 {
			return false
		}
		return !r.signed || signExtend(int(cell), r.allocated) != signExtend(int(cell), r.stored)
	}
	for y := range r.height {
		if slices.ContainsFunc(r.row(y), usesHighBits) {
			r.shift = highBit + 1 - r.stored
			return
		}
	}
}

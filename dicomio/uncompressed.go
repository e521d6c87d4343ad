package dicomio

import (
	"encoding/binary"
	"fmt"
	"image/color"
	"slices"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio/codec"
)

// Uncompressed returns the object as a Part 10 file in explicit VR little endian, for a peer that does not accept its
// own transfer syntax. It is the same instance, with the same UIDs and the same pixel values.
//
// In a compressed or deflated object, every attribute keeps its bytes, but for those that say how the pixels are
// encoded. An object in implicit VR or in big endian is written as [Encode] writes it.
func (o *Object) Uncompressed() ([]byte, error) {
	body := o.Body
	if o.TransferSyntax == Deflated {
		var err error
		body, err = inflate(body)
		if err != nil {
			return nil, err
		}
	}
	changed, err := o.nativePixelAttributes()
	if err != nil {
		return nil, err
	}

	explicitLittleEndian := encoding{}
	if sniff(body, o.TransferSyntax == ExplicitBigEndian) != explicitLittleEndian {
		return o.encodeWith(changed)
	}
	file, err := EncodeMeta(o.Text(tag.SOPClassUID), o.Text(tag.SOPInstanceUID), ExplicitLittleEndian)
	if err != nil {
		return nil, err
	}
	changed, err = prepare(changed, false)
	if err != nil {
		return nil, err
	}
	return appendSpliced(file, body, changed)
}

// offsetTables describe compressed pixel data alone (PS3.3 C.7.6.3).
var offsetTables = []tag.Tag{tag.ExtendedOffsetTable, tag.ExtendedOffsetTableLengths}

// encodeWith encodes the whole object again, with some attributes changed.
func (o *Object) encodeWith(changed Dataset) ([]byte, error) {
	if err := o.TextError(); err != nil {
		return nil, fmt.Errorf("its text could not be written again faithfully: %w", err)
	}
	ds := o.Dataset
	ds.Delete(offsetTables...)
	ds.Copy(changed, changed.Tags()...)
	return Encode(ds)
}

// appendSpliced appends a data set in explicit VR little endian as it is, but for some top-level attributes that are
// replaced or added. Those must be prepared for the writer.
func appendSpliced(file, body []byte, changed Dataset) ([]byte, error) {
	p := parser{data: body}
	s := scope{end: len(body)}
	unwritten := changed.elements
	afterPixels := false
	for p.pos < s.end && !p.atTrailer(s, afterPixels) {
		start := p.pos
		h, err := p.next(s)
		if err != nil {
			return nil, err
		}
		if h.tag.Group == tag.GroupSeqItem {
			// Some devices write a delimiter as well as a length.
			continue
		}
		p.attribute = h.tag
		if _, err := p.element(h, s); err != nil {
			return nil, err
		}
		afterPixels = afterPixels || h.tag == tag.PixelData

		for len(unwritten) > 0 && unwritten[0].Tag.Compare(h.tag) <= 0 {
			file, err = appendElements(file, Dataset{elements: unwritten[:1]})
			if err != nil {
				return nil, err
			}
			unwritten = unwritten[1:]
		}
		// Group lengths are retired, and some would now be wrong.
		isGroupLength := h.tag.Element == 0
		if !changed.Has(h.tag) && !isGroupLength && !slices.Contains(offsetTables, h.tag) {
			file = append(file, body[start:p.pos]...)
		}
	}
	return file, nil
}

// nativePixelAttributes decodes compressed pixel data, and returns it with the attributes that describe it.
// It returns an empty data set if the pixel data is not compressed.
func (o *Object) nativePixelAttributes() (changed Dataset, err error) {
	if slices.ContainsFunc(o.Items(tag.IconImageSequence), hasCompressedPixels) {
		// The new transfer syntax allows no compressed pixels anywhere, and an icon is only a preview.
		changed.Set(tag.IconImageSequence)
	}
	items, err := o.encapsulated()
	if items == nil {
		return changed, err
	}
	declared, err := o.describe(tag.PixelData)
	if err != nil {
		return changed, err
	}
	if declared.allocated != 8 && declared.allocated != 16 {
		return changed, codec.Unsupported("writing cells of %d bits", declared.allocated)
	}
	frameSize := declared.width * declared.height * declared.channels * declared.allocated / 8
	if o.Frames() > MaxObjectSize/frameSize {
		return changed, errTooLarge
	}

	var pixels []byte
	for frame := range o.Frames() {
		r, err := o.raster(frame, detail{})
		if err != nil {
			return changed, err
		}
		if err := r.checkFits(declared); err != nil {
			return changed, err
		}
		pixels = r.appendCells(slices.Grow(pixels, frameSize), declared.allocated)
	}

	changed.Set(tag.PixelData, pixels)
	changed.Set(tag.BitsAllocated, declared.allocated)
	if declared.channels == 3 {
		changed.Set(tag.PhotometricInterpretation, "RGB")
		changed.Set(tag.PlanarConfiguration, 0)
	}
	if o.TransferSyntax == JPEGBaseline || o.TransferSyntax == JPEGExtended {
		// The transfer syntax will no longer tell of the loss (PS3.3 C.7.6.1.1.5).
		changed.Set(tag.LossyImageCompression, "01")
	}
	return changed, nil
}

func hasCompressedPixels(ds Dataset) bool {
	return ds.Has(tag.PixelData) && ds.Bytes(tag.PixelData) == nil
}

// checkFits returns an error unless a decoded frame can be written as the header describes it.
func (r *raster) checkFits(declared *raster) error {
	sameShape := r.width == declared.width && r.height == declared.height && r.channels == declared.channels
	// The decoder of a signed frame extends the sign, whatever the precision.
	tooDeep := r.stored > declared.allocated && !r.signed
	convertible := r.model == ybrFull && r.stored == 8
	switch {
	case !sameShape || tooDeep:
		return codec.Malformed("the compressed frame is not of the size or depth that the header gives")
	case r.channels == 3 && r.model != rgb && !convertible:
		return codec.Unsupported("writing this colour model as RGB")
	}
	return nil
}

// appendCells appends the frame in cells of 8 or 16 bits. Colour is written as interleaved RGB.
func (r *raster) appendCells(pixels []byte, bits int) []byte {
	row := make([]uint16, r.width*r.channels)
	for y := range r.height {
		copy(row, r.row(y))
		if r.signed || r.saturate {
			// The sign is extended to the whole cell, and the overshoot of a lossy decode is cut off.
			for n, cell := range row {
				row[n] = uint16(int(r.value(uint64(cell))) << r.shift)
			}
		}
		if r.model == ybrFull {
			convertToRGB(row)
		}
		for _, cell := range row {
			if bits == 8 {
				pixels = append(pixels, byte(cell))
			} else {
				pixels = binary.LittleEndian.AppendUint16(pixels, cell)
			}
		}
	}
	return pixels
}

// convertToRGB converts a row of YBR_FULL with 8 bits in a sample.
func convertToRGB(row []uint16) {
	for pixel := range slices.Chunk(row, 3) {
		red, green, blue := color.YCbCrToRGB(byte(pixel[0]), byte(pixel[1]), byte(pixel[2]))
		copy(pixel, []uint16{uint16(red), uint16(green), uint16(blue)})
	}
}

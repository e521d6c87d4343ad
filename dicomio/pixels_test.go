package dicomio_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/codec"
)

func expectSamples(t *testing.T, o *dicomio.Object, frame int, want ...float64) {
	t.Helper()
	if got, err := o.Samples(frame); err != nil || !slices.Equal(got, want) {
		t.Errorf("frame %d: got %v, %v; want %v", frame, got, err, want)
	}
}

// with returns a copy of base in which more is added or overrides.
func with(base, more attributes) attributes {
	base = maps.Clone(base)
	maps.Copy(base, more)
	return base
}

func colour(photometric string) attributes {
	return attributes{tag.SamplesPerPixel: 3, tag.PhotometricInterpretation: photometric, tag.PlanarConfiguration: 0}
}

// palette gives all three channels one table; data is the red one's tag.
func palette(descriptor []int, data tag.Tag, table []byte) attributes {
	a := attributes{tag.PhotometricInterpretation: "PALETTE COLOR"}
	for i := range uint16(3) {
		a[tag.Tag{Group: data.Group, Element: tag.RedPaletteColorLookupTableDescriptor.Element + i}] = descriptor
		a[tag.Tag{Group: data.Group, Element: data.Element + i}] = table
	}
	return a
}

type layoutCase struct {
	file []byte
	want []float64 // of the last frame
}

func layouts() map[string]layoutCase {
	// Each of these returns a case from its file's parts, followed by the values that are wanted.
	native := func(columns, bits int, more attributes, data []byte, want ...float64) layoutCase {
		return layoutCase{file: fileWith(oneRow(columns, bits), more, attributes{tag.PixelData: data}), want: want}
	}
	bigEndian := func(bits byte, vr, data string, want ...float64) layoutCase {
		file := rawFile(dicomio.ExplicitBigEndian,
			big(tag.Rows, "US", "\x00\x01"),
			big(tag.Columns, "US", "\x00\x02"),
			big(tag.BitsAllocated, "US", string([]byte{0, bits})),
			big(tag.PixelData, vr, data))
		return layoutCase{file: file, want: want}
	}
	encapsulated := func(header attributes, items string, want ...float64) layoutCase {
		file := rawImage(dicomio.RLELossless, header, opening(tag.PixelData, "OB"), items, endSequence)
		return layoutCase{file: file, want: want}
	}
	twelve := attributes{tag.BitsStored: 12, tag.HighBit: 11}
	signed := attributes{tag.PixelRepresentation: 1}
	topAligned := with(twelve, attributes{tag.HighBit: 15})
	twoFrames := attributes{tag.NumberOfFrames: 2}
	planar := with(colour("RGB"), attributes{tag.PlanarConfiguration: 1, tag.NumberOfFrames: 2})

	plain := tag.RedPaletteColorLookupTableData
	latePalette := palette([]int{2, 5, 16}, plain, words(300, 400))
	packedPalette := palette([]int{4, 0, 8}, plain, []byte{1, 2, 3, 4})
	widePalette := palette([]int{4, 0, 8}, plain, words(1, 2, 3, 4))
	segments := words(
		0, 1, 10, // a discrete segment: 10
		1, 2, 30, // a linear one: 20, 30
		0, 1, 100, // a discrete one: 100
		2, 1, 6, 0, // an indirect one, which repeats the linear one: 65, 30
	)
	segmentedPalette := palette([]int{6, 0, 16}, tag.SegmentedRedPaletteColorLookupTableData, segments)

	rle16 := rleFrame("\x01\x02\x03\x04\x05", "\x10\x20\x30\x40\x50")
	rle32 := rleFrame("\x01", "\x02", "\x03", "\x04")

	// These are two frames of one pixel, each split into two fragments.
	first, second := rleFrame("a"), rleFrame("b")
	split := item(first[:4]) + item(first[4:]) + item(second[:4]) + item(second[4:])
	secondAt := 16 + len(first)
	twoPixels := with(oneRow(1, 8), twoFrames)
	noTable := item("")
	basicTable := item(string(cells(0, uint32(secondAt))))
	wrongTable := item(string(cells[uint32](0, 7)))
	extendedTable := attributes{tag.ExtendedOffsetTable: cells(0, uint64(secondAt))}
	return map[string]layoutCase{
		"an overlay in the high bits":       native(5, 16, twelve, words(0x8001, 0xFFFF, 2, 3, 0x1004), 1, 4095, 2, 3, 4),
		"signed, with and without its sign": native(2, 16, with(twelve, signed), words(0x0FFF, 0xFFFF), -1, -1),
		"values at the top of the cell":     native(2, 16, topAligned, words(0x0010, 0xFFF0), 1, 4095),
		"a High Bit that is not meant":      native(2, 16, topAligned, words(1, 4095), 1, 4095),
		"signed bytes":                      native(2, 8, signed, []byte{0x80, 1}, -128, 1),
		"frames of single bits":             native(3, 1, twoFrames, []byte{0b110_001}, 0, 1, 1),
		"packed 12-bit cells":               native(2, 12, nil, []byte{0x23, 0x61, 0x45}, 0x123, 0x456),
		"unsigned 32 bits":                  native(1, 32, nil, cells[uint32](1<<32-1), 1<<32-1),
		"signed 32 bits":                    native(1, 32, signed, cells[int32](-70000), -70000),
		"excess padding":                    native(1, 8, nil, []byte{1, 2, 3, 4, 5, 6}, 1),
		"zero frames":                       native(1, 8, attributes{tag.NumberOfFrames: 0}, []byte{1}, 1),

		"planar frames":         native(2, 8, planar, []byte("......\x01\x02\x03\x04\x05\x06"), 1, 3, 5, 2, 4, 6),
		"YBR_FULL":              native(1, 8, colour("YBR_FULL"), []byte{76, 85, 255}, 254, 0, 0),
		"YBR_FULL_422":          native(2, 8, colour("YBR_FULL_422"), []byte{10, 20, 128, 138}, 24, 3, 10, 34, 13, 20),
		"one sample called RGB": native(1, 8, attributes{tag.PhotometricInterpretation: "RGB"}, []byte{7}, 7),
		"422 at full size": native(2, 8, colour("YBR_FULL_422"), []byte{10, 128, 128, 20, 128, 128},
			10, 10, 10, 20, 20, 20),
		"YBR_PARTIAL_422": native(4, 8, colour("YBR_PARTIAL_422"), []byte{16, 235, 128, 128, 81, 81, 90, 240},
			0, 0, 0, 255, 255, 255, 254, 0, 0, 254, 0, 0),

		"a palette that starts late":  native(2, 8, latePalette, []byte{0, 9}, 300, 300, 300, 400, 400, 400),
		"a palette of packed bytes":   native(1, 8, packedPalette, []byte{2}, 3, 3, 3),
		"a palette of bytes in words": native(1, 8, widePalette, []byte{2}, 3, 3, 3),
		"a segmented palette":         native(2, 8, segmentedPalette, []byte{1, 4}, 20, 20, 20, 65, 65, 65),

		"floats":  {fileWith(oneRow(2, 32), attributes{tag.FloatPixelData: cells[float32](-1.5, 2)}), []float64{-1.5, 2}},
		"doubles": {fileWith(oneRow(1, 64), attributes{tag.DoubleFloatPixelData: cells(0.1)}), []float64{0.1}},

		"big-endian bytes in OB": bigEndian(8, "OB", "\x01\x02", 1, 2),
		"big-endian bytes in OW": bigEndian(8, "OW", "\x01\x02", 2, 1),
		"big-endian 32 bits":     bigEndian(32, "OW", "\x00\x00\x00\x01\x00\x01\x00\x00", 1, 65536),
		"GE's private syntax": {
			file: rawImage("1.2.840.113619.5.2", oneRow(1, 16), little(tag.PixelData, "OW", "\x01\x00")),
			want: []float64{256},
		},
		"native pixels declared compressed": {
			file: rawImage(dicomio.JPEGBaseline, oneRow(2, 8), little(tag.PixelData, "OB", "ab")),
			want: []float64{'a', 'b'},
		},
		"items with a defined length": {
			file: rawImage(dicomio.RLELossless, oneRow(1, 8), little(tag.PixelData, "OB", noTable+item(first))),
			want: []float64{'a'},
		},

		"RLE of 16 bits":     encapsulated(oneRow(5, 16), noTable+item(rle16), 0x110, 0x220, 0x330, 0x440, 0x550),
		"RLE of 32 bits":     encapsulated(oneRow(1, 32), noTable+item(rle32), 0x01020304),
		"RLE of packed bits": encapsulated(oneRow(3, 1), noTable+item(rleFrame("\x05")), 1, 0, 1),

		"a basic offset table":     encapsulated(twoPixels, basicTable+split, 'b'),
		"an extended offset table": encapsulated(with(twoPixels, extendedTable), noTable+split, 'b'),
		"a wrong offset table":     encapsulated(twoPixels, wrongTable+item(first)+item(second), 'b'),
	}
}

func TestEveryLayoutGivesItsValues(t *testing.T) {
	for fault, c := range layouts() {
		t.Run(fault, func(t *testing.T) {
			o := parse(t, c.file)
			expectSamples(t, o, o.Frames()-1, c.want...)
		})
	}
}

func TestBrokenAndUnsupportedPixelsAreToldApart(t *testing.T) {
	header := oneRow(2, 8)
	pixels := attributes{tag.PixelData: []byte("12345678")} // enough for four frames
	loopingPalette := palette([]int{4, 0, 16}, tag.SegmentedRedPaletteColorLookupTableData, words(2, 1, 0, 0))
	twoFrames := attributes{tag.NumberOfFrames: 2}
	const mpeg4 = "1.2.840.10008.1.2.4.102"
	wrapped := func(syntax string, more attributes, fragments ...[]byte) []byte {
		return must(dicomio.EncodeCompressed(datasetWith(identity, header, more), syntax, fragments...))
	}
	broken, unsupported := is[codec.FormatError], is[codec.UnsupportedError]
	for fault, c := range map[string]struct {
		file []byte
		is   func(error) bool
	}{
		"too few bytes":        {fileWith(oneRow(9, 8), pixels), broken},
		"too few frames":       {fileWith(header, pixels, attributes{tag.NumberOfFrames: 5}), broken},
		"no rows":              {fileWith(header, pixels, attributes{tag.Rows: 0}), broken},
		"no palette":           {fileWith(header, pixels, attributes{tag.PhotometricInterpretation: "PALETTE COLOR"}), broken},
		"a palette that loops": {fileWith(header, pixels, loopingPalette), broken},
		"no fragment":          {wrapped(dicomio.JPEGBaseline, nil), broken},
		"too few fragments":    {wrapped(dicomio.RLELossless, twoFrames, []byte(rleFrame("ab"))), broken},
		"no stream":            {wrapped(dicomio.JPEGBaseline, nil, []byte("text")), broken},
		"video":                {wrapped(mpeg4, attributes{tag.NumberOfFrames: 9}, []byte("film")), unsupported},
		"a private syntax":     {rawImage("1.2.3.4", oneRow(9, 8), little(tag.PixelData, "OB", "ab")), unsupported},
		"CMYK":                 {fileWith(header, pixels, colour("CMYK"), attributes{tag.SamplesPerPixel: 4}), unsupported},
	} {
		if _, err := parse(t, c.file).Display(0, 0); !c.is(err) {
			t.Errorf("%s: got %v", fault, err)
		}
	}
	for _, frame := range []int{-1, 1} {
		_, err := parse(t, fileWith(header, pixels)).Display(frame, 0)
		if err == nil {
			t.Errorf("frame %d of one was shown", frame)
		}
	}
}

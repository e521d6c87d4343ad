package dicomio_test

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

func window(centre, width float64) attributes {
	return attributes{tag.WindowCenter: centre, tag.WindowWidth: width}
}

// table returns a Modality or VOI LUT Sequence with one table.
func table(sequence tag.Tag, descriptor []int, entries ...uint16) attributes {
	return attributes{sequence: datasetWith(attributes{tag.LUTDescriptor: descriptor, tag.LUTData: words(entries...)})}
}

type displayCase struct {
	file []byte
	want []uint8 // of the last frame
}

func displays() map[string]displayCase {
	// Unless a case says otherwise, the stored values are 100, 101, 102 and 103. The last has an overlay above it.
	pixels := attributes{tag.BitsStored: 12, tag.HighBit: 11, tag.PixelData: words(100, 101, 102, 0xF067)}
	shows := func(more attributes, want ...uint8) displayCase {
		return displayCase{file: fileWith(oneRow(4, 16), pixels, more), want: want}
	}
	monochrome1 := attributes{tag.PhotometricInterpretation: "MONOCHROME1"}
	inverse := attributes{tag.PresentationLUTShape: "INVERSE"}
	signed := attributes{tag.PixelRepresentation: 1, tag.PixelData: cells[int16](-2000, -2, -1, 0)}
	rescale := attributes{tag.RescaleSlope: 2, tag.RescaleIntercept: -200}
	exactWindow := with(window(102.5, 5), attributes{tag.VOILUTFunction: "LINEAR_EXACT"})
	sigmoidWindow := with(window(101, 4), attributes{tag.VOILUTFunction: "SIGMOID"})
	twoWindows := attributes{tag.WindowCenter: []int{3000, 103}, tag.WindowWidth: []int{6, 6}}
	modalityLUT := table(tag.ModalityLUTSequence, []int{3, 101, 16}, 0, 200, 1000)
	voiLUT := table(tag.VOILUTSequence, []int{4, 100, 12}, 0, 819, 4095, 4095)
	overstatedLUT := table(tag.VOILUTSequence, []int{4, 100, 16}, 0, 819, 4095, 4095)
	shortLUT := table(tag.VOILUTSequence, []int{400, 100, 12}, 0, 819)
	negativeLUT := table(tag.VOILUTSequence, []int{3, 65534, 8}, 10, 20, 250)
	paddingRange := attributes{tag.PixelPaddingValue: 4095, tag.PixelPaddingRangeLimit: 102}
	notNumbers := attributes{tag.DoubleFloatPixelData: cells(math.NaN(), math.Inf(1), 0.25, 0.5, 1)}
	deepPalette := palette([]int{2, 0, 16}, tag.RedPaletteColorLookupTableData, words(13107, 65535))
	group := func(t tag.Tag, content attributes) dicomio.Dataset {
		return datasetWith(attributes{t: datasetWith(content)})
	}
	functionalGroups := attributes{
		tag.NumberOfFrames:                 2,
		tag.PixelData:                      words(0, 0, 0, 0, 100, 101, 102, 103),
		tag.SharedFunctionalGroupsSequence: group(tag.PixelValueTransformationSequence, rescale),
		tag.PerFrameFunctionalGroupsSequence: []dicomio.Dataset{
			group(tag.FrameVOILUTSequence, window(0, 20)),
			group(tag.FrameVOILUTSequence, window(5.5, 11)),
		},
	}
	return map[string]displayCase{
		"no window":                     shows(nil, 0, 85, 170, 255),
		"MONOCHROME1":                   shows(monochrome1, 255, 170, 85, 0),
		"MONOCHROME1 with its shape":    shows(with(monochrome1, inverse), 255, 170, 85, 0),
		"the inverse shape alone":       shows(inverse, 255, 170, 85, 0),
		"a linear window":               shows(window(103, 6), 0, 51, 102, 153),
		"an exact window":               shows(exactWindow, 0, 51, 102, 153),
		"a sigmoid window":              shows(sigmoidWindow, 69, 128, 186, 225),
		"a window beside the values":    shows(window(3000, 100), 0, 85, 170, 255),
		"a window far too wide":         shows(window(2048, 4096), 0, 85, 170, 255),
		"a window of no width":          shows(window(101, 0), 0, 85, 170, 255),
		"a second window":               shows(twoWindows, 0, 51, 102, 153),
		"a rescale before the window":   shows(with(rescale, window(5.5, 11)), 0, 51, 102, 153),
		"a negative slope":              shows(attributes{tag.RescaleSlope: -1}, 255, 170, 85, 0),
		"a slope of zero":               shows(attributes{tag.RescaleSlope: 0}, 0, 85, 170, 255),
		"a modality LUT":                shows(modalityLUT, 0, 0, 51, 255),
		"a VOI LUT before a window":     shows(with(window(103, 6), voiLUT), 0, 51, 255, 255),
		"a VOI LUT of overstated depth": shows(overstatedLUT, 0, 51, 255, 255),
		"a VOI LUT cut short":           shows(with(window(103, 6), shortLUT), 0, 51, 102, 153),
		"a negative start written US":   shows(with(signed, negativeLUT), 10, 10, 20, 250),
		"padding written US":            shows(with(signed, attributes{tag.PixelPaddingValue: 63536}), 0, 0, 128, 255),
		"padding in MONOCHROME1":        shows(with(monochrome1, attributes{tag.PixelPaddingValue: 100}), 0, 255, 127, 0),
		"a padding range":               shows(paddingRange, 0, 255, 0, 0),
		"a flat image":                  shows(attributes{tag.PixelData: words(7, 7, 7, 7)}, 0, 0, 0, 0),
		"functional groups":             shows(functionalGroups, 0, 51, 102, 153),
		"floats that are no numbers": {
			file: fileWith(oneRow(5, 64), notNumbers),
			want: []uint8{0, 0, 0, 85, 255},
		},
		"16-bit RGB": {
			file: fileWith(oneRow(1, 16), colour("RGB"), attributes{tag.PixelData: words(0, 13107, 65535)}),
			want: []uint8{0, 51, 255, 255},
		},
		"a 16-bit palette": {
			file: fileWith(oneRow(1, 8), deepPalette, attributes{tag.PixelData: []byte{0}}),
			want: []uint8{51, 51, 51, 255},
		},
	}
}

func TestDisplayFollowsTheGreyscalePipeline(t *testing.T) {
	for fault, c := range displays() {
		o := parse(t, c.file)
		img, err := o.Display(o.Frames()-1, 0)
		var got []uint8
		switch img := img.(type) {
		case *image.Gray:
			got = img.Pix
		case *image.RGBA:
			got = img.Pix
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, %v; want %v", fault, got, err, c.want)
		}
	}
}

package dicomio_test

import (
	"bytes"
	"image"
	"math"
	"slices"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

const limbSide = 96

// A painter changes the stored value of a pixel.
type painter func(x, y int, stored uint16) uint16

func unpainted(_, _ int, stored uint16) uint16 { return stored }

// limb returns a file with a round object of 12 bits in cells of 16, on a background that fills most of it.
func limb(paint painter, layers ...attributes) []byte {
	var stored []uint16
	for y := range limbSide {
		for x := range limbSide {
			thickness := max(0, 1-math.Hypot(float64(x-48), float64(y-48))/32)
			stored = append(stored, paint(x, y, uint16(160+3600*math.Sqrt(thickness))+uint16(x*y%7)))
		}
	}
	pixels := attributes{tag.Rows: limbSide, tag.PixelData: words(stored...)}
	return fileWith(slices.Insert(layers, 0, oneRow(limbSide, 16), pixels)...)
}

func render(t *testing.T, file []byte) (shown *image.Gray, uncorrected image.Image) {
	t.Helper()
	rendering := must(parse(t, file).Render(0, limbSide))
	return rendering.Image.(*image.Gray), rendering.Uncorrected
}

func ramp(entries int) []uint16 {
	values := make([]uint16, entries)
	for i := range values {
		values[i] = uint16(i)
	}
	return values
}

func TestSoundImagesAreNotCorrected(t *testing.T) {
	for name, layer := range map[string]attributes{
		"no window":                       nil,
		"a window over all values":        window(2048, 4096),
		"a window that clips the air":     window(2600, 2400),
		"a window that is twice too wide": window(4096, 8192),
		"a CT's window on one tissue":     with(window(1000, 400), attributes{tag.Modality: "CT"}),
		"a shutter round the image":       rectangle(1, limbSide, 1, limbSide),
		"a shutter of zeros":              rectangle(0, 0, 0, 0),
		"a shutter beside the image":      rectangle(500, 900, 500, 900),
		"a circle round the image":        circle(48, 48, 100),
		"a polygon of two points":         polygon(1, 1, 50, 50),
		"a bitmap without its overlay":    {tag.ShutterShape: "BITMAP", tag.ShutterOverlayGroup: 0x6000},
	} {
		if _, uncorrected := render(t, limb(unpainted, layer)); uncorrected != nil {
			t.Errorf("%s: it was corrected", name)
		}
	}
}

func TestStaleWindowsAndAbsurdPaddingAreIgnored(t *testing.T) {
	want, _ := render(t, limb(unpainted))
	for name, layer := range map[string]attributes{
		"an 8-bit window":           window(128, 256),
		"a 10-bit window":           window(512, 1024),
		"a window on the top tones": window(3700, 600),
		"a narrow sigmoid":          with(window(200, 100), attributes{tag.VOILUTFunction: "SIGMOID"}),
		"an 8-bit VOI LUT":          table(tag.VOILUTSequence, []int{256, 0, 8}, ramp(256)...),
		"a LUT that ends in grey":   table(tag.VOILUTSequence, []int{700, 0, 10}, ramp(700)...),
		"padding over all values":   {tag.PixelPaddingValue: 0, tag.PixelPaddingRangeLimit: 4095},
	} {
		if got, _ := render(t, limb(unpainted, layer)); !bytes.Equal(got.Pix, want.Pix) {
			t.Errorf("%s: the image is not that without it", name)
		}
	}
}

func TestOutliersDoNotBlankTheImage(t *testing.T) {
	want, _ := render(t, limb(unpainted))
	for name, isOutlier := range map[string]func(x, y int) bool{
		"one hot pixel":          func(x, y int) bool { return x == 5 && y == 5 },
		"hot pixels on the grid": func(x, y int) bool { return x == 4 && y < 12 },
		"undeclared padding":     func(x, _ int) bool { return x < 14 || x > 82 },
	} {
		paint := func(x, y int, stored uint16) uint16 {
			if isOutlier(x, y) {
				return math.MaxUint16
			}
			return stored
		}
		// A device that sets its window from the least and the greatest value includes the outliers.
		for _, layer := range []attributes{nil, window(32768, 65536)} {
			got, _ := render(t, limb(paint, layer))
			for n, level := range got.Pix {
				if level != want.Pix[n] && !isOutlier(n%limbSide, n/limbSide) {
					t.Errorf("%s, with %v: pixel %d is %d, want %d", name, layer, n, level, want.Pix[n])
					break
				}
			}
		}
	}
}

func rectangle(left, right, upper, lower int) attributes {
	return attributes{
		tag.ShutterShape:               "RECTANGULAR",
		tag.ShutterLeftVerticalEdge:    left,
		tag.ShutterRightVerticalEdge:   right,
		tag.ShutterUpperHorizontalEdge: upper,
		tag.ShutterLowerHorizontalEdge: lower,
	}
}

func circle(row, column, radius int) attributes {
	return attributes{
		tag.ShutterShape:            "CIRCULAR",
		tag.CenterOfCircularShutter: []int{row, column},
		tag.RadiusOfCircularShutter: radius,
	}
}

func polygon(rowsAndColumns ...int) attributes {
	return attributes{tag.ShutterShape: "POLYGONAL", tag.VerticesOfThePolygonalShutter: rowsAndColumns}
}

// bitmap returns a shutter that hides the first 16 columns.
func bitmap() attributes {
	row := append([]byte{0xFF, 0xFF}, make([]byte, limbSide/8-2)...)
	return attributes{
		tag.ShutterShape:                 "BITMAP",
		tag.ShutterOverlayGroup:          0x6000,
		{Group: 0x6000, Element: 0x3000}: bytes.Repeat(row, limbSide),
	}
}

func TestWhatAShutterHidesIsBlackAndSetsNoLevels(t *testing.T) {
	inRectangle := func(x, y int) bool { return x >= 10 && x < 80 && y >= 5 && y < 90 }
	inCircle := func(x, y int) bool { return math.Hypot(float64(x-49), float64(y-44)) <= 42 }
	inTriangle := func(x, y int) bool { return y >= 5 && x <= 90 && x >= y-5 }
	both := attributes{tag.ShutterShape: []string{"RECTANGULAR", "CIRCULAR"}}
	forFrame := attributes{tag.FrameDisplayShutterSequence: datasetWith(circle(45, 50, 42))}
	groups := attributes{tag.SharedFunctionalGroupsSequence: datasetWith(forFrame)}
	want, _ := render(t, limb(unpainted))
	for name, c := range map[string]struct {
		shutter   attributes
		isVisible func(x, y int) bool
	}{
		"a rectangle": {shutter: rectangle(11, 80, 6, 90), isVisible: inRectangle},
		"a circle":    {shutter: circle(45, 50, 42), isVisible: inCircle},
		"a polygon":   {shutter: polygon(6, 1, 6, 91, 96, 91), isVisible: inTriangle},
		"a bitmap":    {shutter: bitmap(), isVisible: func(x, _ int) bool { return x >= 16 }},
		"a frame's":   {shutter: groups, isVisible: inCircle},
		"two shapes": {
			shutter:   with(with(rectangle(11, 80, 6, 90), circle(45, 50, 42)), both),
			isVisible: func(x, y int) bool { return inRectangle(x, y) && inCircle(x, y) },
		},
	} {
		whiteOutside := func(x, y int, stored uint16) uint16 {
			if c.isVisible(x, y) {
				return stored
			}
			return 4095
		}
		file := limb(whiteOutside, c.shutter)
		got, uncorrected := render(t, file)
		for n, level := range got.Pix {
			wantLevel := want.Pix[n]
			if !c.isVisible(n%limbSide, n/limbSide) {
				wantLevel = 0
			}
			if level != wantLevel {
				t.Errorf("%s: pixel (%d, %d) is %d, want %d", name, n%limbSide, n/limbSide, level, wantLevel)
				break
			}
		}
		without, _ := render(t, limb(whiteOutside))
		if uncorrected == nil || !bytes.Equal(uncorrected.(*image.Gray).Pix, without.Pix) {
			t.Errorf("%s: the uncorrected image is not that without the shutter", name)
		}
		if reduced := must(parse(t, file).Reduced(0, limbSide/4)).(*image.Gray); reduced.Pix[0] != 0 {
			t.Errorf("%s: the corner of the reduced image is %d", name, reduced.Pix[0])
		}
	}
}

func TestSafeUIDsHaveNoMeaningInPathsOrQueries(t *testing.T) {
	for uid, want := range map[string]bool{
		"1.2.03": true, "1.2.9f3a": true, "f81d4fae-7dec-11d0": true,
		"": false, "..": false, "-1": false, "1/2": false, "1.2*": false, `1\2`: false, "1 2": false, "1,2": false,
	} {
		if dicomio.SafeUID(uid) != want {
			t.Errorf("%q: want %v", uid, want)
		}
	}
}

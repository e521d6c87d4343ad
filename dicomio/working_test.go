package dicomio_test

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

func TestSkippedBitPlanesDoNotShow(t *testing.T) {
	const side = 128
	window := func(centre, width any) attributes {
		return attributes{tag.WindowCenter: centre, tag.WindowWidth: width}
	}
	twelveBits := attributes{tag.BitsStored: 12, tag.HighBit: 11}
	jump := make([]uint16, 4096)
	for i := range jump {
		jump[i] = uint16(4*i + i/2048*40000)
	}
	for name, c := range map[string]struct {
		low, high float64
		header    attributes
		skips     bool
	}{
		"12 bits":                {0, 4095, with(twelveBits, window(2048, 4096)), true},
		"16 bits":                {0, 65535, window(32768, 65536), true},
		"no window":              {0, 65535, nil, true},
		"signed":                 {-9000, 9000, with(window(0, 16000), attributes{tag.PixelRepresentation: 1}), true},
		"a sigmoid":              {0, 65535, with(window(30000, 9000), attributes{tag.VOILUTFunction: "SIGMOID"}), true},
		"a steep rescale":        {0, 65535, with(window(600000, 65536), attributes{tag.RescaleSlope: 20}), true},
		"a window of no use":     {0, 9000, window(50000, 30000), true},
		"a narrow window":        {0, 4095, with(twelveBits, window(2000, 200)), false},
		"a narrow second window": {0, 4095, window([]int{50000, 2000}, []int{30000, 200}), false},
		"few of its bits":        {30000, 30300, nil, false},
		"padding":                {0, 65535, with(window(32768, 65536), attributes{tag.PixelPaddingValue: 0}), false},
		"a table with a jump":    {0, 4095, with(twelveBits, table(tag.VOILUTSequence, []int{4096, 0, 16}, jump...)), false},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			cells := make([]uint16, side*side)
			for i := range cells { // a noisy wave with a sharp bar across it
				v := 0.5 + 0.52*math.Sin(float64(i%side+i/side)/25) + random.NormFloat64()/200
				if i/side%50 < 3 {
					v = 1 - v
				}
				cells[i] = uint16(int(c.low + (c.high-c.low)*min(max(v, 0), 1)))
			}
			// Only a CT keeps the narrowest of these windows.
			pixels := attributes{tag.Modality: "CT", tag.Rows: side, tag.PixelData: words(cells...)}
			path := save(t, "source.dcm", fileWith(oneRow(side, 16), c.header, pixels))
			native := read(t, path)
			compressed := read(t, convert(t, "gdcmconv --j2k", path))
			shown := func(o *dicomio.Object, minSide int) []uint8 { return must(o.Display(0, minSide)).(*image.Gray).Pix }
			got := shown(compressed, side)
			want := shown(native, 0)
			expectClose(t, shown(compressed, 0), want, 0)
			expectClose(t, got, want, 2)
			squares := 0.0
			for i := range got {
				squares += math.Pow(float64(got[i])-float64(want[i]), 2)
			}
			rms := math.Sqrt(squares / side / side)
			skipped := !slices.Equal(got, want)
			if rms > 0.7 || skipped != c.skips {
				t.Errorf("the error's root mean square is %.2f levels; want planes skipped: %t", rms, c.skips)
			}
		})
	}
}

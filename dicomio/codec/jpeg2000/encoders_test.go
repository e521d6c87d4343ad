package jpeg2000_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/jpegtest"
)

// layouts are options of opj_compress that suit both filters.
var layouts = []string{
	"", "-n 1", "-n 2", "-n 7", "-mct 0", "-GuardBits 4",
	"-b 4,4", "-b 1024,4", "-b 4,1024", "-b 32,16",
	"-t 40,33 -n 4", "-d 7,3", "-d 13,21 -T 5,8 -t 37,41 -n 3", "-d 1,1 -t 33,17 -n 4",
	"-c [32,32],[16,8] -n 3", "-c [8,8] -n 3",
	"-r 40,10,1", "-SOP", "-EPH", "-SOP -EPH -r 20,1", "-PLT -TLM -t 64,64",
	"-TP R -t 64,64", "-TP L -r 30,5,1", "-TP C -p CPRL",
	"-r 20,5,1 -POC T1=0,0,3,3,3,CPRL/T1=3,0,3,6,3,RLCP",
	"-M 1", "-M 2", "-M 4", "-M 8", "-M 16", "-M 32", "-M 5", "-M 9 -r 30,9,3,1", "-M 63 -r 30,9,1",
}

// withOrders adds to options a layout in each of the five progression orders.
func withOrders(options []string, flag, layout string) []string {
	for _, order := range []string{"LRCP", "RLCP", "RPCL", "PCRL", "CPRL"} {
		options = append(options, flag+" "+order+" "+layout)
	}
	return options
}

func TestOpenJPEGOptions(t *testing.T) {
	source := phantom(131, 97, 3, 12)
	for _, options := range withOrders(layouts, "-p", "-r 30,8,1 -n 4 -c [32,16] -b 8,8 -d 11,5 -t 70,60") {
		t.Run(options, func(t *testing.T) {
			expectFrame(t, compress(t, openJPEG, source, options), source, 0)
			lossy := compress(t, openJPEG, source, "-I "+options)
			expectFrame(t, lossy, reference(t, "opj_decompress", lossy, 3, ""), 1)
		})
	}
}

func TestOpenJPHOptions(t *testing.T) {
	source := phantom(131, 97, 3, 12)
	jphLayouts := []string{
		"", "-num_decomps 0", "-num_decomps 1", "-colour_trans false",
		"-block_size {4,4}", "-block_size {1024,4}", "-block_size {4,1024}", "-block_size {16,32}",
		"-tile_size {40,33} -num_decomps 3", "-image_offset {7,3}",
	}
	for _, options := range withOrders(jphLayouts, "-prog_order", "-precincts {16,16},{32,16} -num_decomps 3") {
		t.Run(options, func(t *testing.T) {
			expectFrame(t, compress(t, openJPH, source, "-reversible true "+options), source, 0)
			lossy := compress(t, openJPH, source, "-qstep 0.002 "+options)
			expectFrame(t, lossy, reference(t, "opj_decompress", lossy, 3, ""), 1)
		})
	}
}

func TestDiscardedPassesLeaveTheMidpoint(t *testing.T) {
	for _, options := range []string{"-r 4", "-r 12", "-r 50", "-r 6 -M 1", "-r 9 -I", "-r 6 -I -M 1"} {
		stream := compress(t, openJPEG, phantom(131, 97, 1, 14), options)
		tolerance := 0
		if strings.Contains(options, "-I") { // the irreversible filter may round differently
			tolerance = 1
		}
		expectFrame(t, stream, reference(t, "opj_decompress", stream, 1, ""), tolerance)
	}
}

func TestEveryPrecisionAndSign(t *testing.T) {
	for precision := 1; precision <= 16; precision++ {
		for _, sign := range []string{"u", "s"} {
			source := phantom(50, 41, 1, precision)
			var raw []byte
			for i := range source.Samples {
				if sign == "s" {
					source.Samples[i] -= 1 << (precision - 1)
				}
				raw = appendSample(raw, source.Samples[i], precision)
			}
			options := fmt.Sprintf("-n 3 -GuardBits 3 -F 50,41,1,%d,%s", precision, sign)
			got := decode(t, convert(t, openJPEG, writeTemp(t, "in.raw", raw), "out.j2k", options), codec.Options{})
			jpegtest.Compare(t, got, source, 0)
			if got.Precision != precision || got.Signed != (sign == "s") {
				t.Errorf("%s: precision %d, signed %t", options, got.Precision, got.Signed)
			}
		}
	}
	for _, precision := range []int{8, 10, 16} {
		source := phantom(150, 141, 1, precision)
		expectFrame(t, compress(t, openJPH, source, "-reversible true"), source, 0)
	}
}

// Rows and columns of one sample, at odd and even places, are special cases of the wavelet transform.
func TestSliversAtTheEdgesOfTiles(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 40 {
		source := phantom(1+rng.IntN(20), 1+rng.IntN(20), 1, 8)
		x := rng.IntN(8)
		y := rng.IntN(8)
		width := 8 + rng.IntN(5)
		height := 8 + rng.IntN(5)
		t.Run(fmt.Sprint(source.Width, source.Height, x, y, width, height), func(t *testing.T) {
			// The encoders do not always preserve such images exactly, so their own decoders are the reference.
			stream := compress(t, openJPEG, source, fmt.Sprintf("-n 3 -d %d,%d -t %d,%d", x, y, width, height))
			expectFrame(t, stream, reference(t, "opj_decompress", stream, 1, ""), 0)
			options := fmt.Sprintf(" -num_decomps 2 -image_offset {%d,%d} -tile_size {%d,%d}", x, y, width, height)
			expectFrame(t, compress(t, openJPH, source, "-reversible true"+options), source, 0)
			stream = compress(t, openJPH, source, "-qstep 0.001"+options)
			expectFrame(t, stream, reference(t, "ojph_expand", stream, 1, ""), 1)
		})
	}
}

func TestSubsampledComponentsAreEnlarged(t *testing.T) {
	const width, height = 60, 48
	want := phantom(width, height, 3, 8)
	var raw []byte
	for c, step := range [][2]int{{1, 1}, {2, 2}, {3, 1}} {
		for y := range height {
			for x := range width {
				sampleX, sampleY := x-x%step[0], y-y%step[1]
				v := want.Samples[3*(sampleY*width+sampleX)+c]
				want.Samples[3*(y*width+x)+c] = v
				if x%step[0] == 0 && y%step[1] == 0 {
					raw = append(raw, byte(v))
				}
			}
		}
	}
	for _, options := range withOrders(nil, "-p", "-n 3 -c [16,16] -t 25,31 -mct 0 -F 60,48,3,8,u@1x1:2x2:3x1") {
		stream := convert(t, openJPEG, writeTemp(t, "in.raw", raw), "out.j2k", options)
		expectFrame(t, stream, want, 0)
		small := decode(t, stream, codec.Options{MinSide: 30})
		if small.Width != 30 || small.Height != 24 {
			t.Errorf("%s: reduced to %d×%d", options, small.Width, small.Height)
		}
	}
}

func TestColourIsRGBOnlyAfterATransform(t *testing.T) {
	for options, want := range map[string]codec.Colour{
		"":       codec.ColourRGB,
		"-I":     codec.ColourRGB,
		"-mct 0": codec.ColourUnstated,
	} {
		got := decode(t, compress(t, openJPEG, phantom(40, 40, 3, 8), options), codec.Options{}).Colour
		if got != want {
			t.Errorf("%q: colour %d, want %d", options, got, want)
		}
	}
}

func TestMinSideSkipsAsManyLevelsAsItMay(t *testing.T) {
	source := phantom(130, 201, 3, 12)
	for name, stream := range map[string][]byte{
		"reversible":   compress(t, openJPEG, source, "-n 4 -r 20,1"),
		"irreversible": compress(t, openJPEG, source, "-n 4 -I"),
		"tiles":        compress(t, openJPEG, source, "-n 4 -t 45,51 -p PCRL -c [32,32]"),
		"HT":           compress(t, openJPH, source, "-num_decomps 3 -reversible true"),
	} {
		for minSide, levels := range map[int]int{500: 0, 102: 0, 101: 1, 51: 2, 1: 3} {
			t.Run(fmt.Sprint(name, minSide), func(t *testing.T) {
				want := reference(t, "opj_decompress", stream, 3, fmt.Sprint("-r ", levels))
				tolerance := 0
				if name == "irreversible" {
					tolerance = 1
				}
				jpegtest.Compare(t, decode(t, stream, codec.Options{MinSide: minSide}), want, tolerance)
			})
		}
	}
}

package jpeg

import (
	"fmt"
	"testing"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/jpegtest"
)

// reference makes dcmtk decode without converting colour.
const reference = "dcmdjpeg +cn +px"

func TestLosslessStreamsOfOtherEncodersGiveTheSourcePixels(t *testing.T) {
	for _, shape := range [][2]int{{1, 8}, {1, 12}, {1, 16}, {3, 8}, {3, 16}} {
		components, precision := shape[0], shape[1]
		source := jpegtest.Patchwork(seeded(precision), 67, 45, components, precision)
		file := jpegtest.Save(t, source)
		commands := map[string]int{"gdcmconv --jpeg": 0, "dcmcjpeg +e1 +fs 1": 0, "dcmcjpeg +el +pt 3": 7}
		for predictor := 2; predictor <= 7; predictor++ {
			commands[fmt.Sprint("dcmcjpeg +el +sv ", predictor)] = 0
		}
		for command, tolerance := range commands {
			t.Run(fmt.Sprint(shape, command), func(t *testing.T) {
				jpegtest.Compare(t, decode.Must(t, file.Convert(t, command).Stream(t)), source, tolerance)
			})
		}
	}
}

func TestLossyStreamsAgreeWithDCMTK(t *testing.T) {
	for _, c := range []struct {
		components, precision int
		options               string
		colour                codec.Colour
	}{
		{1, 8, "+eb", codec.ColourUnstated},
		{1, 8, "+ee -ho", codec.ColourUnstated},
		{1, 8, "+ep", codec.ColourUnstated},
		{1, 12, "+ee +q 100", codec.ColourUnstated},
		{1, 12, "+ee +q 5", codec.ColourUnstated},
		{3, 8, "+eb +cr", codec.ColourRGB},
		{3, 8, "+eb +s4", codec.ColourYCbCr},
		{3, 8, "+eb +s2", codec.ColourYCbCr},
		{3, 8, "+eb +n1", codec.ColourYCbCr},
		{3, 8, "+es", codec.ColourYCbCr},
		{3, 8, "+ep +n1", codec.ColourYCbCr},
		{3, 12, "+ee +cr", codec.ColourRGB},
		{3, 12, "+ee +s2", codec.ColourYCbCr},
		{3, 12, "+ee +n1", codec.ColourYCbCr},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			source := jpegtest.Radiograph(67, 45, c.components, c.precision)
			file := jpegtest.Save(t, source).Convert(t, "dcmcjpeg "+c.options)
			got := decode.Must(t, file.Stream(t))
			jpegtest.Compare(t, got, file.Convert(t, reference).Frame(t, source), 1)
			if got.Colour != c.colour || got.Precision != c.precision {
				t.Errorf("got colour %d and %d bits", got.Colour, got.Precision)
			}
		})
	}
}

func TestTruncatedProgressiveStreamIsNotABlurredImage(t *testing.T) {
	// Closed after any scan, a progressive stream is valid, so no EOI is added.
	stream := jpegtest.Save(t, jpegtest.Radiograph(20, 12, 3, 8)).Convert(t, "dcmcjpeg +ep").Stream(t)
	decode.Truncations(t, stream, false)
}

func TestPublicFilesAgreeWithDCMTK(t *testing.T) {
	for name, tolerance := range map[string]int{
		"JPEG-LL": 0, "JPEGLossless_1s_1f_u_16_12": 0, "RG2_JPLL": 0, "SC_rgb_jpeg_gdcm": 0,
		"CT0012_fragmented_no_bot": 1, "CT_jpeg_baseline": 1, "JPEGExtended_3s_1f_u_08_08": 1, "RG2_JPLY": 1,
		"SC_jpeg_no_color_transform": 1, "SC_rgb_dcmtk_eb_cr": 1, "SC_rgb_dcmtk_eb_cy_s2": 1, "SC_rgb_jpeg_app14_dcmd": 1,
		"SC_rgb_jpeg_dcmtk": 1, "SC_rgb_small_odd_jpeg": 1, "examples_ybr_color": 1,
	} {
		t.Run(name, func(t *testing.T) {
			file := jpegtest.Public(t, name)
			got := decode.Must(t, file.Stream(t))
			jpegtest.Compare(t, got, file.Convert(t, reference).Frame(t, got), tolerance)
		})
	}
}

func BenchmarkDecode(b *testing.B) {
	full := codec.Options{}
	reduced := codec.Options{MinSide: 512}
	run := func(name string, opts codec.Options, file func(*testing.B) jpegtest.File) {
		b.Run(name, func(b *testing.B) { decode.Benchmark(b, file(b), opts) })
	}
	generated := func(command string) func(*testing.B) jpegtest.File {
		return func(b *testing.B) jpegtest.File {
			return jpegtest.Save(b, jpegtest.Radiograph(2500, 3000, 1, 12)).Convert(b, command)
		}
	}
	run("lossless", full, generated("dcmcjpeg +e1"))
	run("lossless-predictor-6", full, generated("dcmcjpeg +el +sv 6"))
	run("extended", full, generated("dcmcjpeg +ee"))
	run("extended-reduced", reduced, generated("dcmcjpeg +ee"))
	for _, name := range []string{"RG2_JPLL", "RG2_JPLY"} {
		run(name, reduced, func(b *testing.B) jpegtest.File { return jpegtest.Public(b, name) })
	}
}

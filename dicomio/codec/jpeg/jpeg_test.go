package jpeg

import (
	"bytes"
	"fmt"
	"image"
	stdjpeg "image/jpeg"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/jpegtest"
	"example.com/akin/dicomio/codec/internal/marker"
)

var decode = jpegtest.Decoder(Decode)

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 81)) }

// smallSequential varies the process, precision and sampling with the seed. It
// avoids 4:2:2 and 4:2:0, whose interpolation is checked against dcmtk.
func smallSequential(seed, side int) ([]byte, *codec.Frame) {
	rng := seeded(seed)
	samplings := [][]byte{
		{0x11},
		{0x22},
		{0x11, 0x11, 0x11},
		{0x41, 0x11, 0x11},
		{0x12, 0x11, 0x11},
		{0x11, 0x31, 0x13},
		{0x11, 0x11},
	}
	factors := samplings[seed%len(samplings)]
	f := codec.Frame{
		Width:      1 + rng.IntN(side),
		Height:     1 + rng.IntN(side),
		Components: len(factors),
		Precision:  8 + 4*rng.IntN(2),
	}
	return randomSequential(rng, marker.SOF0+byte(rng.IntN(2)), f, factors...)
}

func smallBaseline() []byte {
	img := image.NewRGBA(image.Rect(0, 0, 19, 11))
	for i := range img.Pix {
		img.Pix[i] = byte(i * i / 64)
	}
	var stream bytes.Buffer
	if err := stdjpeg.Encode(&stream, img, nil); err != nil {
		panic(err)
	}
	return stream.Bytes()
}

func smallStreams() [][]byte {
	streams := [][]byte{smallBaseline()}
	for seed := range 7 {
		lossless, _ := randomLossless(seeded(seed), 9, 5)
		sequential, _ := smallSequential(seed, 12)
		streams = append(streams, lossless, sequential)
	}
	return streams
}

func TestLosslessOptionsNeverChangeASample(t *testing.T) {
	for seed := range 600 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := seeded(seed)
			width, height := 1+rng.IntN(30), 1+rng.IntN(30)
			if seed%100 == 0 { // rows longer than the bit reader's window
				width, height = 20000+seed, 3
			}
			stream, want := randomLossless(rng, width, height)
			jpegtest.Compare(t, decode.Must(t, stream), want, 0)
		})
	}
}

func TestSequentialFollowsTheDefinitionOfTheDCT(t *testing.T) {
	for seed := range 140 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			stream, want := smallSequential(seed, 40)
			jpegtest.Compare(t, decode.Must(t, stream), want, 1)
		})
	}
}

func TestReducedFrameIsTheMeanOfTheFullOne(t *testing.T) {
	shape := codec.Frame{Width: 64, Height: 40, Components: 3, Precision: 12}
	stream, full := randomSequential(seeded(1), marker.SOF1, shape, 0x11, 0x11, 0x11)
	for minSide, factor := range map[int]int{100: 1, 33: 1, 32: 2, 17: 2, 16: 4, 8: 8, 1: 8} {
		want := &codec.Frame{Width: 64 / factor, Height: 40 / factor, Components: 3}
		for i := range want.Width * want.Height * 3 {
			left := i / 3 % want.Width * factor
			top := i / 3 / want.Width * factor
			sum := factor * factor / 2
			for j := range factor * factor {
				x, y := left+j%factor, top+j/factor
				sum += int(full.Samples[(y*64+x)*3+i%3])
			}
			want.Samples = append(want.Samples, uint16(sum/(factor*factor)))
		}
		got, err := Decode(stream, codec.Options{MinSide: minSide})
		if err != nil {
			t.Fatal(err)
		}
		jpegtest.Compare(t, got, want, 1)
	}
}

func TestGreyBaselineIsReducedToo(t *testing.T) {
	shape := codec.Frame{Width: 64, Height: 40, Components: 1, Precision: 8}
	stream, _ := randomSequential(seeded(1), marker.SOF0, shape, 0x11)
	got, err := Decode(stream, codec.Options{MinSide: 16})
	if err != nil || got.Width != 16 || got.Reduction != 2 {
		t.Fatalf("got %v, %v", got, err)
	}
}

func TestTruncationNeverGivesPartOfAnImage(t *testing.T) {
	for i, stream := range smallStreams() {
		t.Run(fmt.Sprint(i), func(t *testing.T) { decode.Truncations(t, stream, true) })
	}
}

// greyLossless is a row of three 16-bit samples, 0, 0 and 1, with extra coded bytes after it.
func greyLossless(extra ...byte) []byte {
	var w jpegtest.Writer
	w.FrameHeader(marker.SOF3, codec.Frame{Width: 3, Height: 1, Components: 1, Precision: 16})
	book := writeRandomTable(&w, seeded(0), 0, symbolsBelow(17))
	w.ScanHeader([]int{0}, 0, 1, 0, 0)
	for _, difference := range []int{-32768, 0, 1} {
		book.write(&w, 0, difference)
	}
	w.Marker(marker.EOI)
	return slices.Insert(w.Stream, len(w.Stream)-2, extra...)
}

func TestHarmlessQuirksAreNotRefused(t *testing.T) {
	plain := greyLossless()
	for name, stream := range map[string][]byte{
		"no EOI":                         plain[:len(plain)-2],
		"rubbish after EOI":              append(greyLossless(), 0, 0xFF, 0xC3, 7),
		"padding before EOI":             greyLossless(0, 0, 0, 0, 0, 0, 0, 0xFF, 0, 0xFF),
		"restart marker before EOI":      greyLossless(0xFF, marker.RST0),
		"stray bytes between segments":   slices.Insert(greyLossless(), 2, 0, 7),
		"sampling factors of grey":       jpegtest.Patch(plain, marker.SOF3, 11, 0x22),
		"wrong component ID":             jpegtest.Patch(plain, marker.SOS, 5, 9),
		"unused fields of a scan header": jpegtest.Patch(plain, marker.SOS, 6, 0x03, 1, 63, 0x10),
	} {
		t.Run(name, func(t *testing.T) {
			jpegtest.Compare(t, decode.Must(t, stream), &codec.Frame{Width: 3, Height: 1, Samples: []uint16{0, 0, 1}}, 0)
		})
	}
}

func TestBadStreamsGetTheRightKindOfErrorBeforeAllocating(t *testing.T) {
	broken := jpegtest.Is[codec.FormatError]
	unsupported := jpegtest.Is[codec.UnsupportedError]
	tooLarge := jpegtest.Is[codec.LimitError]
	lossless := greyLossless()
	baseline := smallBaseline()
	patch := jpegtest.Patch
	progressive := patch(baseline, marker.SOF0, 1, marker.SOF2)
	emptyScan := []byte{0xFF, marker.SOS, 0, 8, 1, 1, 0, 1, 63, 0}
	endless := slices.Concat(progressive[:len(progressive)-2], bytes.Repeat(emptyScan, 200))
	// Find a stream that has at least two restart markers.
	var restarts []byte
	for seed := 0; !bytes.Contains(restarts, []byte{0xFF, marker.RST0 + 1}); seed++ {
		restarts, _ = randomLossless(seeded(seed), 4, 9)
	}
	decode.Refuses(t, map[string]jpegtest.Refusal{
		"not JPEG":                {Stream: []byte("GIF89a"), Kind: broken},
		"huge baseline":           {Stream: patch(baseline, marker.SOF0, 5, 0xFF, 0xFF, 0xFF, 0xFF), Kind: tooLarge},
		"large, empty baseline":   {Stream: patch(baseline, marker.SOF0, 5, 0x20, 0, 0x20, 0), Kind: broken},
		"large, empty lossless":   {Stream: patch(lossless, marker.SOF3, 5, 0x20, 0, 0x20, 0), Kind: broken},
		"no height":               {Stream: patch(lossless, marker.SOF3, 5, 0, 0), Kind: broken},
		"arithmetic coding":       {Stream: patch(lossless, marker.SOF3, 1, 0xCB), Kind: unsupported},
		"JPEG-LS":                 {Stream: patch(lossless, marker.SOF3, 1, marker.SOF55), Kind: unsupported},
		"12-bit progressive":      {Stream: patch(progressive, marker.SOF2, 4, 12), Kind: unsupported},
		"predictor 0":             {Stream: patch(lossless, marker.SOS, 7, 0), Kind: broken},
		"undefined table":         {Stream: patch(lossless, marker.SOS, 6, 0x10), Kind: broken},
		"too many codes":          {Stream: patch(lossless, marker.DHT, 5, 3), Kind: broken},
		"data left over":          {Stream: greyLossless(0x12), Kind: broken},
		"a lost restart interval": {Stream: patch(restarts, marker.RST0+1, 1, marker.RST0+2), Kind: broken},
		"endless scans":           {Stream: endless, Kind: tooLarge},
	})
}

func TestColourIsOnlyWhatTheStreamTells(t *testing.T) {
	jfif := marker.Segment{Code: marker.APP0, Body: []byte("JFIF\x00")}
	adobe := func(transform byte) marker.Segment {
		return marker.Segment{Code: marker.APP14, Body: append([]byte("Adobe\x00\x64\x00\x00\x00\x00"), transform)}
	}
	for i, c := range []struct {
		ids   string
		h     int
		setup []marker.Segment
		want  codec.Colour
	}{
		{"\x01\x02\x03", 1, nil, codec.ColourUnstated},
		{"\x01\x02\x03", 2, nil, codec.ColourYCbCr},
		{"\x01\x02\x03", 1, []marker.Segment{jfif}, codec.ColourYCbCr},
		{"\x01\x02\x03", 1, []marker.Segment{adobe(1)}, codec.ColourYCbCr},
		{"\x01\x02\x03", 2, []marker.Segment{adobe(0)}, codec.ColourRGB},
		{"RGB", 1, nil, codec.ColourRGB},
		{"RGB", 1, []marker.Segment{jfif}, codec.ColourUnstated},
	} {
		img := &marker.Image{
			Components: []marker.Component{
				{ID: c.ids[0], H: c.h, V: 1},
				{ID: c.ids[1], H: 1, V: 1},
				{ID: c.ids[2], H: 1, V: 1},
			},
			Scans: []marker.Scan{{Setup: c.setup}},
		}
		if got := statedColour(img); got != c.want {
			t.Errorf("case %d: got colour %d, want %d", i, got, c.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	shape := codec.Frame{Width: 17, Height: 9, Components: 3, Precision: 12}
	subsampled, _ := randomSequential(seeded(0), marker.SOF1, shape, 0x22, 0x11, 0x21)
	progressive := jpegtest.Patch(jpegtest.Patch(smallBaseline(), marker.SOF0, 1, marker.SOF2), marker.SOS, 12, 0)
	decode.Fuzz(f, append(smallStreams(), subsampled, progressive))
}

package jpegls

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/jpegtest"
	"example.com/akin/dicomio/codec/internal/marker"
)

// decode also checks that plain Go gives the same frame, or refuses the stream too.
var decode = jpegtest.Decoder(func(stream []byte, opts codec.Options) (*codec.Frame, error) {
	frame, err := Decode(stream, opts)
	plainGo := func(p parameters, _ int) lineDecoder { return newDecoder(p) }
	want, wantErr := decodeWith(plainGo, stream, opts)
	bothRefuse := err != nil && wantErr != nil
	sameFrame := err == nil && wantErr == nil && slices.Equal(frame.Samples, want.Samples)
	if !bothRefuse && !sameFrame {
		panic(fmt.Sprintf("the assembly (error %v) and plain Go (error %v) disagree", err, wantErr))
	}
	return frame, err
})

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 87)) }

// standardExample is the stream of T.87 H.3, and standardImage what it holds.
var (
	standardExample = []byte{
		0xFF, 0xD8, 0xFF, 0xF7, 0, 11, 8, 0, 4, 0, 4, 1, 1, 0x11, 0, 0xFF, 0xDA, 0, 8, 1, 1, 0, 0, 0, 0,
		0xC0, 0x00, 0x00, 0x6C, 0x80, 0x20, 0x8E, 0x01, 0xC0, 0x00, 0x00, 0x57, 0x40, 0x00, 0x00, 0x6E,
		0xE6, 0x00, 0x00, 0x01, 0xBC, 0x18, 0x00, 0x00, 0x05, 0xD8, 0x00, 0x00, 0x91, 0x60, 0xFF, 0xD9,
	}
	standardImage = &codec.Frame{Width: 4, Height: 4, Samples: []uint16{
		0, 0, 90, 74,
		68, 50, 43, 205,
		64, 145, 145, 145,
		100, 145, 145, 145,
	}}
)

// withSegment returns the standard's example with a segment after SOI.
func withSegment(code byte, body ...byte) []byte {
	var w jpegtest.Writer
	w.Marker(code, body...)
	return slices.Concat(standardExample[:2], w.Stream, standardExample[2:])
}

func smallStreams() [][]byte {
	streams := [][]byte{standardExample}
	for seed := range 16 {
		stream, _ := randomStream(seeded(seed), 12, 7)
		streams = append(streams, stream)
	}
	return streams
}

func TestOptionsNeverChangeASample(t *testing.T) {
	for seed := range 1500 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := seeded(seed)
			width, height := 1+rng.IntN(50), 1+rng.IntN(50)
			switch seed % 100 {
			case 0: // lines longer than the bit reader's window
				width, height = 65535-seed, 2
			case 1: // enough samples that the contexts' statistics are halved
				width, height = 300, 300
			}
			stream, want := randomStream(rng, width, height)
			jpegtest.Compare(t, decode.Must(t, stream), want, 0)
		})
	}
}

func TestHarmlessSegmentsAreNotRefused(t *testing.T) {
	spiff := slices.Concat([]byte{0xFF, marker.SOI, 0xFF, marker.APP8, 0, 32}, []byte("SPIFF\x00"), make([]byte, 24),
		[]byte{0xFF, marker.APP8, 0, 8, 0, 0, 0, 1})
	for name, stream := range map[string][]byte{
		"none":                    standardExample,
		"no EOI":                  standardExample[:len(standardExample)-2],
		"SPIFF header":            slices.Concat(spiff, standardExample),
		"comment":                 withSegment(0xFE, 0xFF, marker.EOI),
		"no colour transform":     withSegment(marker.APP8, []byte("mrfx\x00")...),
		"presets left at default": withSegment(marker.LSE, lsePreset, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0),
		"unused mapping table":    withSegment(marker.LSE, 2, 1, 1, 7, 8, 9),
	} {
		t.Run(name, func(t *testing.T) { jpegtest.Compare(t, decode.Must(t, stream), standardImage, 0) })
	}
}

func TestTruncationNeverGivesPartOfAnImage(t *testing.T) {
	for i, stream := range smallStreams() {
		t.Run(fmt.Sprint(i), func(t *testing.T) { decode.Truncations(t, stream, true) })
	}
}

func TestDamageHasTheSameOutcomeInAssemblyAndInPlainGo(t *testing.T) {
	accepted := 0
	for seed := range 300 {
		rng := seeded(seed)
		stream, _ := randomStream(rng, 1+rng.IntN(40), 1+rng.IntN(20))
		for range 8 {
			damaged := slices.Clone(stream)
			damaged[len(stream)/2+rng.IntN(len(stream)/2)] ^= byte(1 + rng.IntN(255)>>rng.IntN(8))
			_, err := decode(damaged, codec.Options{MaxSamples: 1 << 16})
			if err == nil {
				accepted++
			}
		}
	}
	if accepted == 0 {
		t.Error("no damaged stream got as far as a frame, so no samples were compared")
	}
}

func TestBadStreamsGetTheRightKindOfErrorBeforeAllocating(t *testing.T) {
	broken := jpegtest.Is[codec.FormatError]
	unsupported := jpegtest.Is[codec.UnsupportedError]
	patch := func(code byte, offset int, b ...byte) []byte {
		return jpegtest.Patch(standardExample, code, offset, b...)
	}
	decode.Refuses(t, map[string]jpegtest.Refusal{
		"huge": {
			Stream: patch(marker.SOF55, 5, 0xFF, 0xFF, 0xFF, 0xFF),
			Kind:   jpegtest.Is[codec.LimitError],
		},
		"large and empty":       {Stream: patch(marker.SOF55, 5, 0x20, 0, 0x20, 0), Kind: broken},
		"fewer rows than coded": {Stream: patch(marker.SOF55, 6, 1), Kind: broken},
		"plain JPEG":            {Stream: patch(marker.SOF55, 1, marker.SOF3), Kind: unsupported},
		"mapping table":         {Stream: patch(marker.SOS, 6, 1), Kind: unsupported},
		"NEAR too large":        {Stream: patch(marker.SOS, 7, 128), Kind: broken},
		"interleave mode 3":     {Stream: patch(marker.SOS, 8, 3), Kind: broken},
		"point transform":       {Stream: patch(marker.SOS, 9, 1), Kind: unsupported},
		"code too long":         {Stream: patch(marker.SOS, 13, 0), Kind: broken},
		"colour transform":      {Stream: withSegment(marker.APP8, []byte("mrfx\x01")...), Kind: unsupported},
		"oversize":              {Stream: withSegment(marker.LSE, lseOversize, 2, 0, 4, 0, 4), Kind: unsupported},
		"thresholds that fall":  {Stream: withSegment(marker.LSE, lsePreset, 0, 0, 0, 9, 0, 5, 0, 0, 0, 0), Kind: broken},
	})
}

func TestStreamsOfOtherEncodersGiveTheSourcePixels(t *testing.T) {
	for _, shape := range [][2]int{{1, 8}, {1, 12}, {1, 16}, {3, 8}, {3, 16}} {
		components, precision := shape[0], shape[1]
		source := jpegtest.Patchwork(seeded(precision), 67, 45, components, precision)
		copy(source.Samples, jpegtest.Radiograph(67, 30, components, precision).Samples)
		file := jpegtest.Save(t, source)
		for command, near := range map[string]int{
			"gdcmconv --jpegls": 0, "gdcmconv --jpegls --lossy -e 3": 3,
			"dcmcjpls +il +fs 1": 0, "dcmcjpls +is +pz": 0, "dcmcjpls +in +pc": 0, "dcmcjpls +t1 5 +t2 9 +t3 40 +rs 31": 0,
			"dcmcjpls +en +il": 2, "dcmcjpls +en +is +md 1": 1, "dcmcjpls +en +in +md 9": 9,
		} {
			t.Run(fmt.Sprint(shape, command), func(t *testing.T) {
				jpegtest.Compare(t, decode.Must(t, file.Convert(t, command).Stream(t)), source, near)
			})
		}
	}
}

func TestPublicFilesAgreeWithGDCM(t *testing.T) {
	for _, name := range []string{
		"CT_jls", "JLSL_08_07_0_1F", "JLSL_16_15_1_1F", "JLSL_RGB_ILV0", "JLSL_RGB_ILV2",
		"MR_small_jpeg_ls_lossless", "RG2_JLSL", "RG2_JLSN", "SC_rgb_jls_lossy_sample",
	} {
		t.Run(name, func(t *testing.T) {
			file := jpegtest.Public(t, name)
			got := decode.Must(t, file.Stream(t))
			jpegtest.Compare(t, got, file.Convert(t, "gdcmconv --raw").Frame(t, got), 0)
		})
	}
}

func FuzzDecode(f *testing.F) { decode.Fuzz(f, smallStreams()) }

func BenchmarkDecode(b *testing.B) {
	for name, command := range map[string]string{"lossless": "dcmcjpls", "near-lossless": "dcmcjpls +en"} {
		b.Run(name, func(b *testing.B) {
			file := jpegtest.Save(b, jpegtest.Radiograph(2500, 3000, 1, 12)).Convert(b, command)
			jpegtest.Decoder(Decode).Benchmark(b, file, codec.Options{})
		})
	}
	for _, name := range []string{"RG2_JLSL", "RG2_JLSN"} {
		b.Run(name, func(b *testing.B) { jpegtest.Decoder(Decode).Benchmark(b, jpegtest.Public(b, name), codec.Options{}) })
	}
}

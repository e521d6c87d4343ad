package jpeg2000_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/jpegtest"
	"example.com/akin/dicomio/codec/jpeg2000"
)

var update = flag.Bool("update", false, "encode the streams in testdata again")

// The streams in testdata are small phantoms, kept so that these tests need no encoder.
func TestSeedsAreTheirPhantoms(t *testing.T) {
	for _, seed := range []struct {
		name, tool, options   string
		components, tolerance int
	}{
		{"plain.j2c", openJPEG, "-n 3", 1, 0},
		{"lossy.j2c", openJPEG, "-n 3 -I -d 3,1 -p RPCL -c [16,16]", 3, 4},
		{"tiles.j2c", openJPEG, "-n 2 -t 16,12 -TP R -SOP -EPH -b 8,4", 1, 0},
		{"styles.j2c", openJPEG, "-n 2 -M 43 -r 6,3,1", 1, 0},
		{"ht.j2c", openJPH, "-num_decomps 2 -reversible true", 3, 0},
		{"ht-lossy.j2c", openJPH, "-num_decomps 1 -block_size {8,8}", 1, 4},
	} {
		path := filepath.Join("testdata", seed.name)
		source := phantom(30, 21, seed.components, 8)
		if *update {
			if err := os.WriteFile(path, compress(t, seed.tool, source, seed.options), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		expectFrame(t, must(os.ReadFile(path)), source, seed.tolerance)
	}
}

func seeds() (streams [][]byte) {
	for _, path := range must(filepath.Glob("testdata/*.j2c")) {
		streams = append(streams, must(os.ReadFile(path)))
	}
	return streams
}

func TestStreamCutShortIsNeverAnImage(t *testing.T) {
	for i, stream := range seeds() {
		var cuts [][]byte
		for n := range len(stream) - 2 {
			cuts = append(cuts, stream[:n])
		}
		// With only one tile-part, a cut can be given sound markers, so that only the packets show it.
		if bytes.Count(stream, []byte{0xFF, sot}) == 1 {
			main, packets := split(stream)
			for n := range packets {
				closed := join(main, nil, packets[:n])
				cuts = append(cuts, closed, withoutPartLength(closed), withoutPartLength(closed)[:len(closed)-2])
			}
		}
		for _, cut := range cuts {
			for _, minSide := range []int{0, 1} {
				f, err := jpeg2000.Decode(cut, codec.Options{MinSide: minSide, Step: 64 * minSide})
				if f != nil || !jpegtest.Is[codec.FormatError](err) {
					t.Fatalf("seed %d cut to %d of %d bytes, MinSide %d: %v", i, len(cut), len(stream), minSide, err)
				}
			}
		}
	}
}

func TestRefusalsAreOfTheRightKind(t *testing.T) {
	// resize sets the width and height of the image and of its tiles in SIZ.
	resize := func(main []byte, side, tileSide uint32) {
		for at, v := range map[int]uint32{2: side, 6: side, 18: tileSide, 22: tileSide} {
			binary.BigEndian.PutUint32(parameters(main, siz)[at:], v)
		}
	}
	broken := jpegtest.Is[codec.FormatError]
	unsupported := jpegtest.Is[codec.UnsupportedError]
	limit := jpegtest.Is[codec.LimitError]
	for _, c := range []struct {
		name   string
		change func(main []byte)
		kind   func(error) bool
	}{
		{"huge image", func(m []byte) { resize(m, 1<<31, 1<<31) }, limit},
		{"more tiles than bytes", func(m []byte) { resize(m, 16000, 64) }, broken},
		{"tiles of no size", func(m []byte) { resize(m, 30, 0) }, broken},
		{"more layers than bytes", func(m []byte) { parameters(m, cod)[2] = 0xFF }, broken},
		{"huge code-blocks", func(m []byte) { parameters(m, cod)[6] = 8 }, broken},
		{"more levels than step sizes", func(m []byte) { parameters(m, cod)[5]++ }, broken},
		{"more passes than planes", func(m []byte) { parameters(m, qcd)[1] = 8 }, broken},
		{"no segmentation symbols", func(m []byte) { parameters(m, cod)[8] = 0x20 }, broken},
		{"17 bits", func(m []byte) { parameters(m, siz)[36] = 16 }, unsupported},
		{"Part 2 component transform", func(m []byte) { parameters(m, cod)[4] = 2 }, unsupported},
		{"mixed block coders", func(m []byte) { parameters(m, cod)[8] = 0xC0 }, unsupported},
	} {
		stream := must(os.ReadFile("testdata/plain.j2c"))
		c.change(stream)
		if _, err := jpeg2000.Decode(stream, codec.Options{}); !c.kind(err) {
			t.Errorf("%s: %v", c.name, err)
		}
	}

	// Each of these bytes is a packet that leaves out 65,536 code-blocks.
	main, _ := split(must(os.ReadFile("testdata/plain.j2c")))
	resize(main, 1024, 1024)
	copy(parameters(main, cod)[2:], []byte{0xFF, 0xFF, 0, 0, 0, 0})
	_, err := jpeg2000.Decode(join(main, nil, slices.Repeat([]byte{0x80}, 0xFFFF)), codec.Options{})
	if !limit(err) {
		t.Errorf("65,535 layers of nothing: %v", err)
	}

	at, _ := find(main, cod)
	main = slices.Replace(main, at, at+14, segment(cod, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0)...)
	if _, err := jpeg2000.Decode(join(main, nil, slices.Repeat([]byte{0x80}, 1<<20)), codec.Options{}); !limit(err) {
		t.Errorf("a precinct for each pixel: %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	for _, stream := range seeds() {
		f.Add(withoutPartLength(stream), uint8(9))
		main, packets := split(stream)
		extras := slices.Concat(segment(rgn, 0, 0, 3), segment(poc, 0, 0, 0, 9, 9, 9, 0), segment(qcc, 0, 0x41, 0x60, 0))
		file := box("jP  ", "\r\n\x87\n") + box("jp2h", box("cdef", "\x00\x01\x00\x00\x00\x00\x00\x01"))
		f.Add([]byte(file+box("jp2c", string(join(main, extras, packets)))), uint8(0))
		f.Add(join(main, segment(ppt, append([]byte{0}, packets[:40]...)...), packets[3:]), uint8(0))
	}
	jpegtest.Decoder(jpeg2000.Decode).Fuzz(f, seeds())
}

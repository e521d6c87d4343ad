package jpeg2000_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/jpegtest"
	"example.com/akin/dicomio/codec/jpeg2000"
	"example.com/akin/internal/testrig"
)

// phantom has what exercises a block coder: noise of several strengths, flat areas, and edges from black to white.
func phantom(width, height, components, precision int) *codec.Frame {
	rng := rand.New(rand.NewPCG(1, uint64(width)))
	top := float64(int(1)<<precision - 1)
	return paint(width, height, components, precision, func(x, y, c int) float64 {
		switch (x/23 + y/19 + c) % 5 {
		case 0:
			return top * float64(x/7&1)
		case 1:
			return top * rng.Float64()
		case 2:
			return top / 3
		}
		return top * (0.5 + 0.3*math.Sin(float64(x+2*y)/17) + 0.01*rng.NormFloat64())
	})
}

// radiograph has 12 bits: smooth anatomy under quantum noise of 7 to 16 levels.
func radiograph(width, height int) *codec.Frame {
	rng := rand.New(rand.NewPCG(2, 2))
	return paint(width, height, 1, 12, func(x, y, _ int) float64 {
		u, v := float64(x)/float64(width), float64(y)/float64(height)
		signal := 1800 + 1000*math.Sin(5*u)*math.Cos(4*v) + 200*math.Sin(60*v+9*u*u)
		return signal + 0.3*math.Sqrt(signal)*rng.NormFloat64()
	})
}

func paint(width, height, components, precision int, level func(x, y, c int) float64) *codec.Frame {
	f := &codec.Frame{Width: width, Height: height, Components: components, Precision: precision}
	for i := range width * height * components {
		v := int(level(i/components%width, i/components/width, i%components))
		f.Samples = append(f.Samples, uint16(max(0, min(v, 1<<precision-1))))
	}
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeTemp(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func appendSample(data []byte, v uint16, precision int) []byte {
	if precision <= 8 {
		return append(data, byte(v))
	}
	return binary.BigEndian.AppendUint16(data, v)
}

const (
	openJPEG = "opj_compress"
	openJPH  = "ojph_compress"
)

// compress encodes a frame of one or three components as a bare codestream.
func compress(t testing.TB, tool string, f *codec.Frame, options string) []byte {
	t.Helper()
	name := "in.pgm"
	magic := "P5"
	if f.Components == 3 {
		name = "in.ppm"
		magic = "P6"
	}
	data := fmt.Appendf(nil, "%s\n%d %d\n%d\n", magic, f.Width, f.Height, 1<<f.Precision-1)
	for _, v := range f.Samples {
		data = appendSample(data, v, f.Precision)
	}
	return convert(t, tool, writeTemp(t, name, data), "out.j2c", options)
}

func convert(t testing.TB, tool, input, outputName, options string) []byte {
	t.Helper()
	output := filepath.Join(filepath.Dir(input), outputName)
	testrig.Run(t, tool, append([]string{"-i", input, "-o", output}, strings.Fields(options)...)...)
	return must(os.ReadFile(output))
}

// reference returns what opj_decompress or ojph_expand makes of an unsigned stream.
func reference(t testing.TB, tool string, stream []byte, components int, options string) *codec.Frame {
	t.Helper()
	name := map[int]string{1: "out.pgm", 3: "out.ppm"}[components]
	data := convert(t, tool, writeTemp(t, "in.j2c", stream), name, options)
	f := &codec.Frame{Components: components}
	top := 0
	size := string(data[3:])
	if size[0] == '#' {
		_, size, _ = strings.Cut(size, "\n")
	}
	must(fmt.Sscan(size, &f.Width, &f.Height, &top))
	n := f.Width * f.Height * components
	for i := range n {
		if top < 256 {
			f.Samples = append(f.Samples, uint16(data[len(data)-n+i]))
		} else {
			f.Samples = append(f.Samples, binary.BigEndian.Uint16(data[len(data)-2*(n-i):]))
		}
	}
	return f
}

func decode(t testing.TB, stream []byte, opts codec.Options) *codec.Frame {
	t.Helper()
	f, err := jpeg2000.Decode(stream, opts)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// expectFrame ends the test unless a stream decodes in full to want, within a tolerance in every sample.
func expectFrame(t testing.TB, stream []byte, want *codec.Frame, tolerance int) {
	t.Helper()
	jpegtest.Compare(t, decode(t, stream, codec.Options{}), want, tolerance)
}

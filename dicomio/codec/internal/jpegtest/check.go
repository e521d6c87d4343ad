package jpegtest

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"example.com/akin/dicomio/codec"
)

// Decoder is the entry point of a codec.
type Decoder func([]byte, codec.Options) (*codec.Frame, error)

// Must decodes a stream in full, or ends the test.
func (decode Decoder) Must(t testing.TB, stream []byte) *codec.Frame {
	t.Helper()
	frame, err := decode(stream, codec.Options{})
	must(t, err)
	return frame
}

// Compare ends the test unless two frames agree within a tolerance in every sample.
func Compare(t testing.TB, got, want *codec.Frame, tolerance int) {
	t.Helper()
	if got.Width != want.Width || got.Height != want.Height || len(got.Samples) != len(want.Samples) {
		t.Fatalf("got %d×%d×%d, want %d×%d×%d",
			got.Width, got.Height, got.Components, want.Width, want.Height, want.Components)
	}
	for i, v := range got.Samples {
		d := int(v) - int(want.Samples[i])
		if max(d, -d) > tolerance {
			pixel := i / got.Components
			t.Fatalf("component %d at (%d, %d) is %d, want %d ± %d",
				i%got.Components, pixel%got.Width, pixel/got.Width, v, want.Samples[i], tolerance)
		}
	}
}

// Truncations checks that every prefix of a stream is reported as broken or gives
// the whole image: bare, followed by zeros, and, if asked, closed with an EOI marker.
func (decode Decoder) Truncations(t *testing.T, stream []byte, closeWithEOI bool) {
	t.Helper()
	whole := decode.Must(t, stream)
	endings := [][]byte{nil, make([]byte, len(stream))}
	if closeWithEOI {
		endings = append(endings, []byte{0xFF, 0xD9})
	}
	for n := range len(stream) {
		for _, ending := range endings {
			frame, err := decode(slices.Concat(stream[:n], ending), codec.Options{})
			wrongImage := err == nil && !slices.Equal(frame.Samples, whole.Samples)
			wrongError := err != nil && ending == nil && !Is[codec.FormatError](err)
			if wrongImage || wrongError {
				t.Fatalf("%d of %d bytes and %d more: a wrong image or a wrong error: %v", n, len(stream), len(ending), err)
			}
		}
	}
}

// Is reports whether an error is of kind E.
func Is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// Refusal is a stream that must be refused, and the test of its error.
type Refusal struct {
	Stream []byte
	Kind   func(error) bool
}

// Refuses checks that each stream gets its kind of error, before any large allocation.
func (decode Decoder) Refuses(t *testing.T, cases map[string]Refusal) {
	t.Helper()
	for name, c := range cases {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		frame, err := decode(c.Stream, codec.Options{})
		runtime.ReadMemStats(&after)
		allocated := after.TotalAlloc - before.TotalAlloc
		if frame != nil || !c.Kind(err) || allocated > 4<<20 {
			t.Errorf("%s: got error %v after allocating %d bytes", name, err, allocated)
		}
	}
}

// Patch returns a copy of a stream with bytes replaced, from an offset after the first marker of a code.
func Patch(stream []byte, code byte, offset int, replacement ...byte) []byte {
	out := slices.Clone(stream)
	at := 0
	for out[at] != 0xFF || out[at+1] != code {
		at++
	}
	copy(out[at+offset:], replacement)
	return out
}

// Fuzz checks that any stream gives an error of a known kind or a well-formed frame.
func (decode Decoder) Fuzz(f *testing.F, seeds [][]byte) {
	for i, seed := range seeds {
		f.Add(seed, uint8(i%4*2))
	}
	f.Fuzz(func(t *testing.T, stream []byte, minSide uint8) {
		const limit = 1 << 16
		frame, err := decode(stream, codec.Options{MaxSamples: limit, MinSide: int(minSide), Step: int(minSide)})
		if err != nil {
			knownKind := Is[codec.FormatError](err) || Is[codec.UnsupportedError](err) || Is[codec.LimitError](err)
			if frame != nil || !knownKind {
				t.Fatalf("got a frame with an error, or an error of no known kind: %v", err)
			}
			return
		}
		n := len(frame.Samples)
		if n == 0 || n != frame.Width*frame.Height*frame.Components || n > limit {
			t.Fatalf("%d×%d×%d has %d samples", frame.Width, frame.Height, frame.Components, n)
		}
		top := slices.Max(frame.Samples)
		if !frame.Signed && top>>frame.Precision != 0 {
			t.Fatalf("a sample of %d bits is %d", frame.Precision, top)
		}
	})
}

// Benchmark times the decoding of a file.
func (decode Decoder) Benchmark(b *testing.B, f File, opts codec.Options) {
	stream := f.Stream(b)
	b.ReportAllocs()
	for b.Loop() {
		_, err := decode(stream, opts)
		must(b, err)
	}
}

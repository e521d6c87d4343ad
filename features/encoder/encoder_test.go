package encoder

import (
	"errors"
	"image"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"example.com/akin/internal/testrig"
)

// rings draws off-centre ellipses on a ramp, so that no flip or turn leaves it the same.
func rings(width, height int) *image.Gray {
	img := image.NewGray(image.Rect(0, 0, width, height))
	for i := range img.Pix {
		x, y := i%width, i/width
		dx, dy := x-width/3, y-height/2
		img.Pix[i] = uint8((dx*dx+2*dy*dy)/97%160 + x*90/width)
	}
	return img
}

// published loads the real weights.
func published(t testing.TB) *Encoder {
	t.Helper()
	dir := testrig.EncoderDir(t, WeightsFile, WeightsSHA256)
	e, err := Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// The values are every 160th that internal/bench/encoder/peer.py gives in float32, with
// PyTorch 2.13.0 and transformers 5.17.0. If they must change, so must the encoder's name.
func TestEmbeddingDoesNotDriftFromPyTorch(t *testing.T) {
	e := published(t)
	for _, c := range []struct {
		width, height int
		want          []float32
	}{
		{width: 411, height: 512, want: []float32{
			-0.02399, 0.02551, 0.03002, -0.01328, 0.00429, 0.00399, 0.00142, 0.00895, -0.01220, -0.10781, 0.00222, 0.00824,
		}},
		{width: 150, height: 57, want: []float32{
			0.03022, 0.07207, 0.06825, -0.02395, 0.01245, 0.07946, 0.00805, -0.00610, 0.00282, -0.14426, 0.03929, -0.00030,
		}},
	} {
		got := e.Embed(rings(c.width, c.height))
		if len(got) != Len {
			t.Fatalf("got %d values, want %d", len(got), Len)
		}
		for i, want := range c.want {
			if !(math.Abs(float64(got[160*i]-want)) < 2e-4) {
				t.Errorf("%d×%d: value %d is %.5f, want %.5f", c.width, c.height, 160*i, got[160*i], want)
			}
		}
	}
}

func TestAbsentAndWrongWeightsAreToldApart(t *testing.T) {
	dir := t.TempDir()
	_, err := Load(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("empty folder: %v", err)
	}
	if err := os.WriteFile(filepath.Join(dir, WeightsFile), randomTensors().encode(t), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err = Load(dir)
	if !errors.Is(err, ErrWrongWeights) || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("other weights: %v", err)
	}
}

func TestOneImageLeavesNoTraceInAnother(t *testing.T) {
	tensors := randomTensors()
	images := []*image.Gray{rings(90, 40), rings(7, 100), rings(1, 1), {}}
	shared := tensors.encoder(t)
	var wg sync.WaitGroup
	for i, img := range images {
		want := tensors.encoder(t).Embed(img)
		wg.Go(func() {
			for n := range 20 {
				shared.Embed(images[n%len(images)])
				if !slices.Equal(shared.Embed(img), want) {
					t.Errorf("image %d changed", i)
				}
			}
		})
	}
	wg.Wait()
}

func BenchmarkEmbed(b *testing.B) {
	e := published(b)
	img := rings(411, 512)
	b.ReportAllocs()
	for b.Loop() {
		e.Embed(img)
	}
}

func BenchmarkLoad(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		published(b)
	}
}

// Package corpus makes the benchmarks' inputs, in any number, from the real radiographs in AKIN_TESTDATA.
package corpus

import (
	"image"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/image/draw"
	"golang.org/x/sync/errgroup"

	"example.com/akin/features/irma"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/labels"
)

// Labelled is a working copy with its code.
type Labelled struct {
	Image *image.Gray
	Code  irma.Code
}

// IRMA returns up to n of the IRMA images, spread over their list.
func IRMA(t testing.TB, n int) []Labelled {
	rows, err := labels.Read(testrig.Data(t, "irma", "labels.csv"))
	rig.Check(t, err)
	set := make([]Labelled, min(n, len(rows)))
	rig.Check(t, Each(len(set), func(i int) (err error) {
		row := rows[i*len(rows)/len(set)]
		set[i].Code = row.Code
		set[i].Image, err = workingCopy(row.Path)
		return err
	}))
	return set
}

// radiographFiles lists the images of both hospitals.
func radiographFiles(t testing.TB) (files []string) {
	for _, set := range []string{"irma", "unifesp"} {
		found, err := filepath.Glob(filepath.Join(testrig.Data(t, set, "images"), "*"))
		rig.Check(t, err)
		files = append(files, found...)
	}
	return files
}

func workingCopy(file string) (*image.Gray, error) {
	img, err := intake.Load(file)
	if err != nil {
		return nil, err
	}
	return img.WorkingCopy, nil
}

// Each calls do for 0 to n−1 on all cores.
func Each(n int, do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

// Vary returns the image as another exposure might show it: cropped by up to 15% on each side,
// tilted by up to 6°, and with another gamma. The same seed gives the same image.
func Vary(img *image.Gray, seed int) *image.Gray {
	r := rand.New(rand.NewPCG(uint64(seed), 1))
	var tone [256]byte
	gamma := math.Exp(0.8 * (r.Float64() - 0.5))
	for v := range tone {
		tone[v] = byte(255*math.Pow(float64(v)/255, gamma) + 0.5)
	}
	w, h := img.Rect.Dx(), img.Rect.Dy()
	margin := func(side int) int { return r.IntN(1 + side*15/100) }
	crop := image.Rect(margin(w), margin(h), w-margin(w), h-margin(h))
	sin, cos := math.Sincos(0.21 * (r.Float64() - 0.5))
	const one = 1 << 16 // fixed point, so that making an image costs little beside describing it
	s, c := int(sin*one), int(cos*one)
	out := image.NewGray(image.Rect(0, 0, crop.Dx(), crop.Dy()))
	for y := range crop.Dy() {
		dx, dy := crop.Min.X-w/2, crop.Min.Y+y-h/2
		u, v := w/2*one+c*dx-s*dy, h/2*one+s*dx+c*dy
		row := out.Pix[y*out.Stride:][:out.Stride]
		for x := range row {
			row[x] = tone[img.Pix[min(max(v>>16, 0), h-1)*img.Stride+min(max(u>>16, 0), w-1)]]
			u, v = u+c, v+s
		}
	}
	return out
}

// FullSize is the size of a radiograph from a large detector.
var FullSize = image.Pt(2500, 3000)

// Scale returns the image at another size.
func Scale(img *image.Gray, size image.Point) *image.Gray {
	out := image.NewGray(image.Rectangle{Max: size})
	draw.ApproxBiLinear.Scale(out, out.Rect, img, img.Rect, draw.Src, nil)
	return out
}

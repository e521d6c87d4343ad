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
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/radiographs/labels"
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
	err = Each(len(set), func(i int) (err error) {
		row := rows[i*len(rows)/len(set)]
		set[i].Code = row.Code
		set[i].Image, err = workingCopy(row.Path)
		return err
	})
	rig.Check(t, err)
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
	return img.Grey, nil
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
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	var tone [256]byte
	gamma := math.Exp(0.8 * (random.Float64() - 0.5))
	for grey := range tone {
		tone[grey] = byte(255*math.Pow(float64(grey)/255, gamma) + 0.5)
	}
	width, height := img.Rect.Dx(), img.Rect.Dy()
	margin := func(side int) int { return random.IntN(1 + side*15/100) }
	crop := image.Rect(margin(width), margin(height), width-margin(width), height-margin(height))
	const tiltRange = 0.21 // radians, or 6° either way
	sin, cos := math.Sincos(tiltRange * (random.Float64() - 0.5))

	// The source position is kept in fixed point, so that making an image costs little compared with describing it.
	const fractionBits = 16
	const one = 1 << fractionBits
	fixedSin, fixedCos := int(sin*one), int(cos*one)
	out := image.NewGray(image.Rect(0, 0, crop.Dx(), crop.Dy()))
	for y := range crop.Dy() {
		// This is the offset of the row's start from the centre of the rotation.
		dx := crop.Min.X - width/2
		dy := crop.Min.Y + y - height/2
		sourceX := width/2*one + fixedCos*dx - fixedSin*dy
		sourceY := height/2*one + fixedSin*dx + fixedCos*dy
		row := out.Pix[y*out.Stride:][:out.Stride]
		for x := range row {
			column := min(max(sourceX>>fractionBits, 0), width-1)
			line := min(max(sourceY>>fractionBits, 0), height-1)
			row[x] = tone[img.Pix[line*img.Stride+column]]
			sourceX += fixedCos
			sourceY += fixedSin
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

package tagger_test

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
)

// A bone is an ellipsoid: its centre and its two radii, as shares of the image.
type bone struct{ x, y, rx, ry float64 }

// skeletons are crude synthetic body parts, by code.
var skeletons = map[string][]bone{
	chest:     {{.5, .5, .48, .6}, {.3, .45, -.14, .3}, {.7, .45, -.14, .3}, {.58, .62, .14, .12}},
	chestSide: {{.5, .5, .4, .6}, {.5, .4, -.28, .25}, {.75, .5, .05, .5}},
	skull:     {{.5, .45, .36, .4}, {.37, .5, -.07, .06}, {.63, .5, -.07, .06}, {.5, .8, .18, .12}},
	leftHand: {
		{.45, .75, .25, .2}, {.27, .4, .04, .22}, {.4, .33, .04, .27}, {.53, .35, .04, .26}, {.82, .62, .14, .04},
	},
}

const (
	chest     = "1123-110-500-000"
	chestSide = "1123-211-500-000"
	skull     = "1121-120-200-700"
	leftHand  = "1121-110-414-700"
)

// phantom draws a skeleton with every bone a little out of place. A negative width is air.
func phantom(code string, seed int) *image.Gray {
	const side = 128
	r := rand.New(rand.NewPCG(uint64(seed), uint64(len(skeletons[code]))))
	depth := make([]float64, side*side)
	for _, b := range skeletons[code] {
		b.x += 0.02 * r.NormFloat64()
		b.y += 0.02 * r.NormFloat64()
		b.ry *= 1 + 0.08*r.NormFloat64()
		for i := range depth {
			u := (float64(i%side)/side - b.x) / b.rx
			v := (float64(i/side)/side - b.y) / b.ry
			depth[i] += math.Copysign(math.Sqrt(max(0, 1-u*u-v*v)), b.rx)
		}
	}
	img := image.NewGray(image.Rect(0, 0, side, side))
	for i, d := range depth {
		img.Pix[i] = uint8(min(max(60+90*d+r.NormFloat64(), 0), 255))
	}
	return img
}

// loaded returns an Example's Image function for an image that is in memory.
func loaded(img *image.Gray) func() (*image.Gray, error) {
	return func() (*image.Gray, error) { return img, nil }
}

// phantoms returns n trusted examples of each code.
func phantoms(n int, codes ...string) (examples []tagger.Example) {
	for _, code := range codes {
		for seed := range n {
			examples = append(examples, tagger.Example{
				ID:      fmt.Sprint(code, "/", seed),
				Code:    irma.MustParseCode(code),
				Trusted: true,
				Image:   loaded(phantom(code, seed)),
			})
		}
	}
	return examples
}

func annotate(model *tagger.Model, img *image.Gray) tagger.Answer {
	return must(model.Annotate(radiograph.NewView(img), tagger.Case{}))
}

// remap returns an image whose every pixel is computed from the original.
func remap(img *image.Gray, pixel func(x, y int) uint8) *image.Gray {
	out := image.NewGray(img.Rect)
	for i := range out.Pix {
		out.Pix[i] = pixel(i%out.Stride, i/out.Stride)
	}
	return out
}

func mirror(img *image.Gray) *image.Gray {
	return remap(img, func(x, y int) uint8 { return img.GrayAt(img.Rect.Dx()-1-x, y).Y })
}

// columnMeans is a stand-in for an encoder.
type columnMeans struct{}

func (columnMeans) Name() string { return "column-means" }

func (columnMeans) Embed(img *image.Gray) []float32 {
	embedding := make([]float32, 16)
	for y := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			embedding[x*16/img.Rect.Dx()] += float32(img.Pix[y*img.Stride+x]) / float32(len(img.Pix))
		}
	}
	return embedding
}

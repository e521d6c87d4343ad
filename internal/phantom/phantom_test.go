package phantom

import (
	"bytes"
	"image"
	"testing"

	"golang.org/x/image/draw"
)

func TestSeedDecidesTheImage(t *testing.T) {
	for _, kind := range Kinds {
		first := Draw(kind, 1)
		if !bytes.Equal(first.Pix, Draw(kind, 1).Pix) || bytes.Equal(first.Pix, Draw(kind, 2).Pix) {
			t.Errorf("%s: one seed gives two images, or two seeds one", kind.Name)
		}
	}
}

// The demo finds similar cases only if a phantom looks most like its own kind.
func TestKindsCanBeToldApart(t *testing.T) {
	const perKind = 5
	var thumbnails []*image.RGBA
	for _, kind := range Kinds {
		for seed := range uint64(perKind) {
			img := Draw(kind, seed)
			small := image.NewRGBA(image.Rect(0, 0, 16, 16))
			draw.BiLinear.Scale(small, small.Rect, img, img.Rect, draw.Src, nil)
			thumbnails = append(thumbnails, small)
		}
	}
	for i, query := range thumbnails {
		nearest, leastDistance := 0, 1<<62
		for j, other := range thumbnails {
			distance := 0
			for k := range query.Pix {
				d := int(query.Pix[k]) - int(other.Pix[k])
				distance += d * d
			}
			if j != i && distance < leastDistance {
				nearest, leastDistance = j, distance
			}
		}
		if nearest/perKind != i/perKind {
			t.Errorf("%s %d looks most like a %s", Kinds[i/perKind].Name, i%perKind, Kinds[nearest/perKind].Name)
		}
	}
}

func BenchmarkDraw(b *testing.B) {
	for _, kind := range Kinds {
		b.Run(kind.Name, func(b *testing.B) {
			for seed := uint64(0); b.Loop(); seed++ {
				Draw(kind, seed)
			}
		})
	}
}

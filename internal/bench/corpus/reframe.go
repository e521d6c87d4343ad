package corpus

import (
	"image"
	"math/rand/v2"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"example.com/akin/features/box"
)

// A Reframing scales an image about its centre, shifts it, and perhaps mirrors it, within a frame of the same size.
type Reframing struct {
	// The scale across is negative for a mirror image.
	across, down float64
	// The shifts are shares of the width and the height.
	shiftRight, shiftDown float64
}

// NewReframing draws a scale and two shifts of up to 15% each, evenly. Every odd seed mirrors.
func NewReframing(seed int) Reframing {
	const most = 0.15
	random := rand.New(rand.NewPCG(uint64(seed), 7))
	change := func() float64 { return most * (2*random.Float64() - 1) }
	scale := 1 + change()
	f := Reframing{across: scale, down: scale, shiftRight: change(), shiftDown: change()}
	if seed%2 == 1 {
		f.across = -scale
	}
	return f
}

// Image returns the reframed image. What the original does not cover is black.
func (f Reframing) Image(img *image.Gray) *image.Gray {
	width, height := float64(img.Rect.Dx()), float64(img.Rect.Dy())
	transform := f64.Aff3{
		f.across, 0, width * f.x(0),
		0, f.down, height * f.y(0),
	}
	out := image.NewGray(img.Rect)
	draw.ApproxBiLinear.Transform(out, transform, img, img.Rect, draw.Src, nil)
	return out
}

// Rect returns where a part of the original lies in the reframed image. It may reach beyond that.
func (f Reframing) Rect(r box.Rect) box.Rect {
	return box.Rect{
		Left:   min(f.x(r.Left), f.x(r.Right)),
		Top:    f.y(r.Top),
		Right:  max(f.x(r.Left), f.x(r.Right)),
		Bottom: f.y(r.Bottom),
	}
}

func (f Reframing) x(share float64) float64 { return 0.5 + f.shiftRight + f.across*(share-0.5) }

func (f Reframing) y(share float64) float64 { return 0.5 + f.shiftDown + f.down*(share-0.5) }

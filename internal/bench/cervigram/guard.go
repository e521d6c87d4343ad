package main

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	xdraw "golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/testrig/annocerv"
)

// decoys draw other images that a PACS stores as Secondary Capture. None may be mistaken for a cervigram.
var decoys = map[string]func(rng *rand.Rand) image.Image{
	"screenshot":          func(rng *rand.Rand) image.Image { return drawPage(rng, anyColour(rng), 0) },
	"form on white paper": func(rng *rand.Rand) image.Image { return drawPage(rng, color.RGBA{245, 243, 235, 255}, 8) },
	"form on pink paper":  func(rng *rand.Rand) image.Image { return drawPage(rng, color.RGBA{245, 190, 200, 255}, 8) },
	"skin with a mole":    drawSkin,
	"report that shows a cervigram": func(rng *rand.Rand) image.Image {
		img := drawPage(rng, color.RGBA{240, 240, 240, 255}, 0)
		inset, _ := phantom.New(rng.Uint64())
		xdraw.ApproxBiLinear.Scale(img, img.Rect.Inset(60+rng.IntN(80)), inset, inset.Rect, draw.Src, nil)
		return img
	},
	"grey cervigram": func(rng *rand.Rand) image.Image {
		img, _ := phantom.New(rng.Uint64())
		grey := image.NewGray(img.Rect)
		draw.Draw(grey, grey.Rect, img, image.Point{}, draw.Src)
		return grey
	},
}

func anyColour(rng *rand.Rand) color.RGBA {
	return color.RGBA{uint8(128 + rng.IntN(128)), uint8(rng.IntN(256)), uint8(rng.IntN(256)), 255}
}

// drawPage draws lines of text and boxes on a background, with a scanner's noise.
func drawPage(rng *rand.Rand, paper color.RGBA, noise int) *image.RGBA {
	img := image.NewRGBA(image.Rectangle{Max: phantom.Size})
	for i := range len(img.Pix) / 4 {
		n := uint8(rng.IntN(noise + 1))
		copy(img.Pix[4*i:], []uint8{paper.R - n, paper.G - n, paper.B - n, 255})
	}
	pen := font.Drawer{Dst: img, Src: image.Black, Face: basicfont.Face7x13}
	for y := 20; y < phantom.Size.Y; y += 18 + rng.IntN(30) {
		x := rng.IntN(300)
		pen.Dot = fixed.P(x, y)
		pen.DrawString("Referral for colposcopy    Date ________    Signature ________")
		draw.Draw(img, image.Rect(x-20, y-10, x-8, y+2), image.NewUniform(anyColour(rng)), image.Point{}, draw.Src)
	}
	return img
}

// drawSkin draws a shaded, grainy surface, from very fair to very dark, with a mole or a red patch.
func drawSkin(rng *rand.Rand) image.Image {
	tones := [][3]float64{
		{244, 208, 196}, {232, 180, 168}, {224, 172, 140}, {198, 134, 96}, {141, 85, 56}, {84, 52, 40},
	}
	// A spot multiplies the red, green and blue of the skin by these factors.
	mole := [3]float64{0.45, 0.35, 0.3}
	redPatch := [3]float64{0.95, 0.6, 0.65}
	tone := tones[rng.IntN(len(tones))]
	spot := [][3]float64{mole, redPatch}[rng.IntN(2)]
	centre := cervigram.Point{X: 300 + 160*rng.Float64(), Y: 200 + 110*rng.Float64()}
	radius := 20 + 120*rng.Float64()
	img := image.NewRGBA(image.Rectangle{Max: phantom.Size})
	for i := range len(img.Pix) / 4 {
		d := centre.Distance(cervigram.Point{X: float64(i % phantom.Size.X), Y: float64(i / phantom.Size.X)})
		light := 1 - d/2500 + 0.02*rng.NormFloat64()
		// This falls smoothly from 1 inside the spot to 0 outside it.
		within := 1 / (1 + math.Exp((d-radius)/6))
		for k, v := range tone {
			img.Pix[4*i+k] = uint8(min(255, v*light*(1+within*(spot[k]-1))))
		}
		img.Pix[4*i+3] = 255
	}
	return img
}

// countAccepted counts how many of some drawn images LooksLikeCervix lets through.
func countAccepted(count int, drawOne func(rng *rand.Rand) image.Image) (n int) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range count {
		if cervigram.LooksLikeCervix(drawOne(rng)) {
			n++
		}
	}
	return n
}

func drawPhantom(rng *rand.Rand) image.Image {
	img, _ := phantom.New(rng.Uint64())
	return img
}

// refusedPhotographs lists the photographs that CheckPhotograph refuses, each with the reason.
func refusedPhotographs(photos []annocerv.Photo) ([]string, error) {
	var out []string
	for _, p := range photos {
		img, err := p.Decode()
		if err != nil {
			return nil, err
		}
		if err := cervigram.CheckPhotograph(img); err != nil {
			out = append(out, fmt.Sprintf("%s: %v", p.Path, err))
		}
	}
	return out, nil
}

// reportGuard measures both checks of the pixels, and the suggested stage.
func reportGuard(w io.Writer, photos []annocerv.Photo) error {
	if err := reportChanges(w, photos); err != nil {
		return err
	}
	if err := reportDocuments(w, photos); err != nil {
		return err
	}
	const count = 30
	fmt.Fprintln(w, "Generated pictures\ttaken if the header is silent")
	fmt.Fprintf(w, "  cervigram\t%d of %d\n", countAccepted(count, drawPhantom), count)
	for _, name := range slices.Sorted(maps.Keys(decoys)) {
		fmt.Fprintf(w, "  %s\t%d of %d\n", name, countAccepted(count, decoys[name]), count)
	}
	return nil
}

// Package camera imitates how a photograph of the cervix would look from another clinic: under other light, at another
// magnification, after a stain, or with a colposcope's mask and caption. It is for tests and benchmarks.
package camera

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"
	"math"
	"math/rand/v2"

	xdraw "golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"example.com/akin/features/cervigram"
)

// A Change makes a new picture from a photograph, and leaves that as it is.
type Change struct {
	Name  string
	Apply func(*image.RGBA) *image.RGBA
	// Stage is the one that the result imitates, if it imitates a filter or a stain.
	Stage cervigram.Stage
}

// Changes go well beyond what a working colposcope should do.
var Changes = []Change{
	{Name: "unchanged", Apply: Gains(1, 1, 1)},
	{Name: "warm light", Apply: Gains(1.15, 1, 0.7)},
	{Name: "cold light", Apply: Gains(0.85, 1, 1.25)},
	{Name: "green cast", Apply: Gains(0.95, 1.12, 0.95)},
	{Name: "underexposed", Apply: chain(Gains(0.35, 0.35, 0.35), Compressed(60))},
	{Name: "overexposed", Apply: Gains(1.9, 1.9, 1.9)},
	{Name: "magnified 3 times", Apply: magnified(3)},
	{Name: "magnified, pale and captioned", Apply: chain(magnified(2), pale, captioned)},
	{Name: "small and noisy", Apply: chain(halved, Noisy(8), Compressed(40))},
	{Name: "round mask and caption", Apply: chain(masked, captioned, Compressed(75))},
	{Name: "green filter", Apply: Gains(0.25, 1.2, 0.9), Stage: cervigram.GreenFilter},
	{Name: "weak green filter", Apply: Gains(0.55, 1.1, 0.95), Stage: cervigram.GreenFilter},
	{Name: "monochrome", Apply: Monochrome},
	{Name: "iodine", Apply: Iodine, Stage: cervigram.Iodine},
	{
		Name:  "dark iodine and caption",
		Apply: chain(Iodine, Gains(0.55, 0.55, 0.55), captioned, Compressed(60)),
		Stage: cervigram.Iodine,
	},
}

func chain(steps ...func(*image.RGBA) *image.RGBA) func(*image.RGBA) *image.RGBA {
	return func(img *image.RGBA) *image.RGBA {
		for _, step := range steps {
			img = step(img)
		}
		return img
	}
}

// A Colour is red, green and blue, from 0 to 255.
type Colour [3]float64

// Recolour returns a picture in which each pixel has the colour that f gives it, clipped to what a byte holds.
func Recolour(img *image.RGBA, f func(at image.Point, c Colour) Colour) *image.RGBA {
	out := image.NewRGBA(img.Rect)
	for y := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			old := img.Pix[y*img.Stride+4*x:]
			pixel := out.Pix[y*out.Stride+4*x:]
			for k, v := range f(image.Pt(x, y), Colour{float64(old[0]), float64(old[1]), float64(old[2])}) {
				pixel[k] = uint8(min(max(int(v+0.5), 0), 255))
			}
			pixel[3] = 255
		}
	}
	return out
}

// Gains multiplies each channel's encoded values. A factor of 2 is more than two stops.
func Gains(red, green, blue float64) func(*image.RGBA) *image.RGBA {
	return func(img *image.RGBA) *image.RGBA {
		return Recolour(img, func(_ image.Point, c Colour) Colour { return Colour{red * c[0], green * c[1], blue * c[2]} })
	}
}

// Noisy adds a sensor's noise with a standard deviation.
func Noisy(deviation float64) func(*image.RGBA) *image.RGBA {
	return func(img *image.RGBA) *image.RGBA {
		rng := rand.New(rand.NewPCG(1, 1))
		return Recolour(img, func(_ image.Point, c Colour) Colour {
			noise := deviation * rng.NormFloat64()
			return Colour{c[0] + noise, c[1] + noise, c[2] + noise}
		})
	}
}

// Compressed passes a picture through JPEG at a quality.
func Compressed(quality int) func(*image.RGBA) *image.RGBA {
	return func(img *image.RGBA) *image.RGBA {
		var file bytes.Buffer
		if err := jpeg.Encode(&file, img, &jpeg.Options{Quality: quality}); err != nil {
			panic(err)
		}
		decoded, err := jpeg.Decode(&file)
		if err != nil {
			panic(err)
		}
		return Copy(decoded)
	}
}

// Copy returns a picture's pixels in a new image.
func Copy(img image.Image) *image.RGBA {
	out := image.NewRGBA(img.Bounds())
	draw.Draw(out, out.Rect, img, out.Rect.Min, draw.Src)
	return out
}

// Monochrome keeps only the green channel, as a digital red-free filter does.
func Monochrome(img *image.RGBA) *image.RGBA {
	return Recolour(img, func(_ image.Point, c Colour) Colour { return Colour{c[1], c[1], c[1]} })
}

// Iodine stains the tissue mahogany, but for a patch beside the middle, which turns mustard. Highlights stay white.
func Iodine(img *image.RGBA) *image.RGBA {
	mahogany := Colour{0.62, 0.27, 0.13}
	mustard := Colour{1.35, 0.95, 0.3}
	width := float64(img.Rect.Dx())
	return Recolour(img, func(at image.Point, c Colour) Colour {
		light := (c[0] + c[1] + c[2]) / 3
		// glare rises from 0 to 1 as the least channel nears white, and unstained does so across the patch's edge.
		glare := min(max((min(c[0], c[1], c[2])-190)/40, 0), 1)
		fromPatch := math.Hypot(float64(at.X)/width-0.55, float64(at.Y)/width-0.3)
		unstained := min(max((0.12-fromPatch)*80, 0), 1)
		for k := range c {
			stained := light * (mahogany[k] + unstained*(mustard[k]-mahogany[k]))
			c[k] = stained + glare*(c[k]-stained)
		}
		return c
	})
}

// pale halves the contrast, as a dense acetowhite lesion or a misted lens does.
func pale(img *image.RGBA) *image.RGBA {
	return Recolour(img, func(_ image.Point, c Colour) Colour {
		return Colour{115 + c[0]/2, 115 + c[1]/2, 115 + c[2]/2}
	})
}

func magnified(times int) func(*image.RGBA) *image.RGBA {
	return func(img *image.RGBA) *image.RGBA {
		size := img.Rect.Size()
		part := image.Rectangle{Max: size.Div(times)}
		middle := part.Add(size.Sub(part.Max).Div(2))
		out := image.NewRGBA(img.Rect)
		xdraw.ApproxBiLinear.Scale(out, out.Rect, img, middle, draw.Src, nil)
		return out
	}
}

func halved(img *image.RGBA) *image.RGBA {
	out := image.NewRGBA(image.Rectangle{Max: img.Rect.Size().Div(2)})
	xdraw.ApproxBiLinear.Scale(out, out.Rect, img, img.Rect, draw.Src, nil)
	return out
}

// masked blacks out all but a disc, as an eyepiece does.
func masked(img *image.RGBA) *image.RGBA {
	centre := img.Rect.Size().Div(2)
	radius := min(centre.X, centre.Y)
	return Recolour(img, func(at image.Point, c Colour) Colour {
		d := at.Sub(centre)
		if d.X*d.X+d.Y*d.Y > radius*radius {
			return Colour{}
		}
		return c
	})
}

// captioned burns six lines of text into two corners, as a video colposcope does.
func captioned(img *image.RGBA) *image.RGBA {
	out := Copy(img)
	pen := font.Drawer{Dst: out, Src: image.White, Face: basicfont.Face7x13}
	for n, line := range []string{"EXAMPLE, ERIKA  1980-02-03", "ID 0012345678", "Women's clinic, room 2"} {
		pen.Dot = fixed.P(10, 20+18*n)
		pen.DrawString(line)
	}
	for n, line := range []string{"2024-05-06 10:41:07", "Zoom x12  Timer 01:30", "Image 3 of 8"} {
		pen.Dot = fixed.P(out.Rect.Dx()-170, out.Rect.Dy()-50+18*n)
		pen.DrawString(line)
	}
	return out
}

package decoy

import (
	"image"
	"image/color"
	"math/rand/v2"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goitalic"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/gofont/gosmallcaps"

	"example.com/akin/internal/testrig/camera"
)

// HeldOut has other layouts, typefaces and sizes than [Tuning]. No limit of the guard may be chosen on it.
var HeldOut = []Kind{
	{Name: "striped table", Draw: stripedTable},
	{Name: "slide on a gradient", Draw: slide},
	{Name: "bar chart", Draw: barChart},
	{Name: "pink carbon copy", Draw: carbonCopy},
	{Name: "consent form on a desk", Draw: formOnDesk},
	{Name: "form with a diagram of the cervix", Draw: formWithDiagram},
	{Name: "landscape report with one photograph", Draw: landscapeReport},
	{Name: "full-HD gallery", Draw: gallery},
}

func stripedTable(rng *rand.Rand, _ image.Image) *image.RGBA {
	s := newSheet(rng, 1024, 768, color.White)
	stripe := anyColour(rng, 170, 240)
	height := s.between(22, 40)
	cell := style{typeface: gomedium.TTF, size: 13, lineHeight: height, ink: color.Gray{Y: 40}}
	for y := 0; y < 768; y += 2 * height {
		s.fill(image.Rect(0, y, 1024, y+height), stripe)
	}
	for x := 10; x < 1000; x += 200 {
		s.write(image.Rect(x, 3, x+170, 768), cell)
	}
	return s.RGBA
}

func slide(rng *rand.Rand, _ image.Image) *image.RGBA {
	s := newSheet(rng, 960, 720, anyColour(rng, 60, 200))
	s.RGBA = camera.Recolour(s.RGBA, func(at image.Point, c camera.Colour) camera.Colour {
		light := 1 - float64(at.Y)/1500
		return camera.Colour{light * c[0], light * c[1], light * c[2]}
	})
	text := style{typeface: gobold.TTF, size: s.between(22, 36), lineHeight: 70, ink: color.White}
	s.write(image.Rect(70, 60, 900, 660), text)
	return s.RGBA
}

func barChart(rng *rand.Rand, _ image.Image) *image.RGBA {
	s := newSheet(rng, 800, 600, anyColour(rng, 225, 255))
	for x := 80; x < 720; x += 90 {
		s.fill(image.Rect(x, s.between(100, 480), x+60, 520), anyColour(rng, 40, 230))
	}
	text := style{typeface: gomedium.TTF, size: 15, lineHeight: 510, ink: color.Black}
	s.write(image.Rect(80, 20, 740, 590), text)
	return s.RGBA
}

func carbonCopy(rng *rand.Rand, _ image.Image) *image.RGBA {
	s := newSheet(rng, 1240, 874, color.RGBA{R: 236, G: 170, B: 180, A: 255})
	faintBlue := color.RGBA{R: 110, G: 100, B: 170, A: 255}
	text := style{typeface: goitalic.TTF, size: s.between(18, 26), lineHeight: s.between(40, 70), ink: faintBlue}
	s.write(image.Rect(70, 70, 1170, 800), text)
	return s.scanned(4, 0.3, color.Black)
}

func formOnDesk(rng *rand.Rand, _ image.Image) *image.RGBA {
	desk := color.RGBA{R: 130, G: 85, B: 50, A: 255}
	s := newSheet(rng, 900, 1200, desk)
	s.fill(s.Rect.Inset(70), anyColour(rng, 200, 240))
	text := style{typeface: gosmallcaps.TTF, size: s.between(14, 20), lineHeight: 32, ink: color.Gray{Y: 50}}
	s.write(s.Rect.Inset(130), text)
	return s.scanned(6, 0.45, desk)
}

func formWithDiagram(rng *rand.Rand, _ image.Image) *image.RGBA {
	s := newSheet(rng, 700, 700, anyColour(rng, 220, 255))
	radius := s.between(150, 240)
	s.RGBA = camera.Recolour(s.RGBA, func(at image.Point, c camera.Colour) camera.Colour {
		d := at.Sub(image.Pt(350, 380))
		if d.X*d.X+d.Y*d.Y < radius*radius {
			return camera.Colour{230, 140, 150}
		}
		return c
	})
	s.fill(image.Rect(325, 372, 375, 388), color.Black)
	s.write(image.Rect(40, 30, 660, 120), style{typeface: gobold.TTF, size: 16, lineHeight: 28, ink: color.Black})
	return s.scanned(2, 0.1, color.White)
}

func landscapeReport(rng *rand.Rand, photograph image.Image) *image.RGBA {
	s := newSheet(rng, 1400, 990, anyColour(rng, 215, 255))
	width := s.between(600, 950)
	s.paste(image.Rect(50, 150, 50+width, 150+width*3/4), photograph)
	text := style{typeface: gomedium.TTF, size: s.between(16, 22), lineHeight: 36, ink: anyColour(rng, 0, 80)}
	s.write(image.Rect(50, 40, 1350, 120), text)
	s.write(image.Rect(width+90, 150, 1350, 800), text)
	return camera.Compressed(70)(s.RGBA)
}

func gallery(rng *rand.Rand, photograph image.Image) *image.RGBA {
	s := newSheet(rng, 1920, 1080, anyColour(rng, 30, 110))
	text := style{typeface: gomedium.TTF, size: s.between(15, 20), lineHeight: 34, ink: color.White}
	s.write(image.Rect(20, 20, 340, 900), text)
	for y := 60; y < 900; y += 330 {
		for x := 400; x < 1800; x += 500 {
			s.paste(image.Rect(x, y, x+400, y+266), photograph)
			s.write(image.Rect(x, y+272, x+400, y+304), text)
		}
	}
	return s.RGBA
}

// Package decoy draws the screenshots, forms and reports that an archive may store in a colposcopy study, and that are
// no photographs. It is for tests and benchmarks.
package decoy

import (
	"image"
	"image/color"
	"math/rand/v2"

	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"
)

// A Kind draws one sort of decoy at random. Some sorts show the photograph that they are given.
type Kind struct {
	Name string
	Draw func(rng *rand.Rand, photograph image.Image) *image.RGBA
}

// Tuning has the kinds on which the guard's limits were chosen.
var Tuning = []Kind{
	{Name: "letter", Draw: letter},
	{Name: "scanned form on coloured paper", Draw: scannedForm},
	{Name: "scanned form, on its side", Draw: formOnItsSide},
	{Name: "nearly empty scanned page", Draw: nearlyEmptyPage},
	{Name: "report with photographs", Draw: reportWithPhotographs},
	{Name: "scanned report with photographs", Draw: scannedReport},
	{Name: "screenshot of a light program", Draw: lightScreenshot},
	{Name: "screenshot of a dark viewer", Draw: darkScreenshot},
	{Name: "text on black", Draw: textOnBlack},
}

// These are the sides of an A4 page at 100 dots an inch.
const (
	pageWidth  = 827
	pageHeight = 1169
)

func letter(rng *rand.Rand, _ image.Image) *image.RGBA {
	s := newSheet(rng, pageWidth, pageHeight, color.White)
	s.fill(image.Rect(0, 0, pageWidth, 110), anyColour(rng, 0, 255))
	body := style{typeface: goregular.TTF, size: s.between(12, 18), lineHeight: s.between(20, 34), ink: color.Black}
	s.write(image.Rect(80, 160, 750, s.between(400, 1100)), body)
	return s.RGBA
}

func scannedForm(rng *rand.Rand, _ image.Image) *image.RGBA {
	s := newSheet(rng, pageWidth, pageHeight, anyColour(rng, 150, 255))
	label := style{typeface: goregular.TTF, size: s.between(12, 16), lineHeight: 60, ink: anyColour(rng, 0, 90)}
	for y := 80; y < 1050; y += s.between(50, 110) {
		s.write(image.Rect(60, y, 330, y+30), label)
		s.frame(image.Rect(340, y-4, 770, y+32), label.ink)
	}
	return s.scanned(3, 0.25, color.White)
}

func formOnItsSide(rng *rand.Rand, photograph image.Image) *image.RGBA {
	upright := scannedForm(rng, photograph)
	turned := image.NewRGBA(image.Rect(0, 0, pageHeight, pageWidth))
	for y := range pageWidth {
		for x := range pageHeight {
			turned.SetRGBA(x, y, upright.RGBAAt(pageWidth-1-y, x))
		}
	}
	return turned
}

func nearlyEmptyPage(rng *rand.Rand, _ image.Image) *image.RGBA {
	s := newSheet(rng, pageWidth, pageHeight, anyColour(rng, 190, 255))
	s.write(image.Rect(80, 100, 400, 130), style{typeface: goregular.TTF, size: 16, lineHeight: 40, ink: color.Black})
	return s.scanned(2, 0.15, color.White)
}

func reportWithPhotographs(rng *rand.Rand, photograph image.Image) *image.RGBA {
	s := newSheet(rng, pageWidth, pageHeight, anyColour(rng, 235, 255))
	body := style{typeface: goregular.TTF, size: s.between(12, 16), lineHeight: 24, ink: color.Black}
	s.write(image.Rect(60, 50, 770, 180), body)
	bottom := 200
	for range s.between(1, 3) {
		s.paste(image.Rect(60, bottom, 405, bottom+240), photograph)
		s.paste(image.Rect(420, bottom, 765, bottom+240), photograph)
		bottom += 255
	}
	s.write(image.Rect(60, bottom, 770, bottom+130), body)
	return s.RGBA
}

func scannedReport(rng *rand.Rand, photograph image.Image) *image.RGBA {
	return sheet{RGBA: reportWithPhotographs(rng, photograph), rng: rng}.scanned(2, 0.15, color.White)
}

func lightScreenshot(rng *rand.Rand, photograph image.Image) *image.RGBA {
	return screenshot(newSheet(rng, 1280, 800, anyColour(rng, 190, 255)), color.Black, photograph)
}

func darkScreenshot(rng *rand.Rand, photograph image.Image) *image.RGBA {
	return screenshot(newSheet(rng, 1280, 800, anyColour(rng, 24, 70)), color.Gray{Y: 220}, photograph)
}

// screenshot draws a title bar, a row of buttons, a list, and a photograph on up to half of the screen.
func screenshot(s sheet, ink color.Color, photograph image.Image) *image.RGBA {
	text := style{typeface: goregular.TTF, size: s.between(12, 16), lineHeight: s.between(22, 40), ink: ink}
	s.fill(image.Rect(0, 0, 1280, 30), anyColour(s.rng, 0, 255))
	for x := 10; x < 1100; x += 130 {
		button := image.Rect(x, 40, x+120, 72)
		s.frame(button, color.Gray{Y: 128})
		s.write(button.Inset(6), text)
	}
	s.write(image.Rect(12, 100, 280, s.between(400, 780)), text)
	width := s.between(400, 880)
	s.paste(image.Rect(340, 110, 340+width, 110+width*2/3), photograph)
	return s.RGBA
}

func textOnBlack(rng *rand.Rand, _ image.Image) *image.RGBA {
	s := newSheet(rng, 720, 576, color.Black)
	text := style{typeface: gomono.TTF, size: s.between(14, 24), lineHeight: 34, ink: anyColour(rng, 150, 255)}
	s.write(image.Rect(40, 40, 680, s.between(150, 550)), text)
	return s.RGBA
}

package intake

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"testing"
	"testing/synctest"

	"example.com/akin/dicomio"
	"example.com/akin/internal/phantom"
)

func TestEveryDecoderWaitsForMemoryAndOneAboveTheBudgetRunsAlone(t *testing.T) {
	picture := phantom.Draw(phantom.Kinds[0], 1)
	var pngFile bytes.Buffer
	if err := png.Encode(&pngFile, picture); err != nil {
		t.Fatal(err)
	}
	dicomFile, err := dicomio.Encode(phantom.Wrap(picture, phantom.Kinds[0].Options()))
	if err != nil {
		t.Fatal(err)
	}
	usual := pixelBudget
	defer func() { pixelBudget = usual }()

	for name, decode := range map[string]func() error{
		"PNG":       func() error { _, err := Routing{}.FromUser(pngFile.Bytes(), Guess); return err },
		"cervigram": func() error { _, err := Routing{}.FromUser(pngFile.Bytes(), IsCervigram); return err },
		"DICOM":     func() error { _, err := Routing{}.FromArchive(dicomFile); return err },
	} {
		synctest.Test(t, func(t *testing.T) {
			pixelBudget = newBudget(1000)
			release := pixelBudget.reserve(1)
			done := make(chan error, 1)
			go func() { done <- decode() }()
			synctest.Wait()
			if len(done) > 0 {
				t.Errorf("%s was decoded beside another image", name)
			}
			release()
			if err := <-done; err != nil {
				t.Errorf("%s: %v", name, err)
			}
		})
	}
}

func TestHugePNGIsExpectedToTakeMoreThanItsPixels(t *testing.T) {
	const side, bytesPerPixel = 8190, 8
	header := image.Config{ColorModel: color.NRGBA64Model, Width: side, Height: side}
	if got := pictureMemory(header); got < side*side*bytesPerPixel {
		t.Errorf("got %d bytes", got)
	}
}

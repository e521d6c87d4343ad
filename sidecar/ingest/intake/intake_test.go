package intake_test

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"

	"example.com/akin/sidecar/ingest/intake"
)

func TestAPictureTallerThanAnyDICOMImageIsRefused(t *testing.T) {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 2, 65536))); err != nil {
		t.Fatal(err)
	}
	_, err := intake.FromUser(file.Bytes())
	if err == nil || !strings.Contains(err.Error(), "no side may be above 65535") {
		t.Errorf("got %v", err)
	}
}

package intake

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	_ "image/png" // Each of these imports lets package image read a format.
	"io"
	"math"
	"strings"

	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/codec"
	"example.com/akin/sidecar/record"
)

// ErrUnknownFormat reports a file that is none of the formats that Akin reads.
var ErrUnknownFormat = errors.New("not a DICOM, PNG or JPEG file, nor TIFF, BMP or WebP")

// fromPicture decodes a plain picture, which is a file in any format but DICOM, and turns it upright.
func fromPicture(data []byte, d decoder) (*record.Image, error) {
	size, format, err := pictureSize(data)
	if err != nil {
		return nil, unreadablePicture(format, err)
	}
	defer pixelBudget.reserve(pictureMemory(size))()
	picture, err := decodePicture(data, format)
	if err != nil {
		return nil, unreadablePicture(format, err)
	}
	img, err := d.reduce(picture)
	if err != nil {
		return nil, err
	}
	img.IsPlainPicture = true
	img.Attributes = Attributes(dicomio.Dataset{})
	img.Unreportable = "it is not a DICOM file, so it has no study for a report"
	// The UIDs come before the turn, so that a file keeps them whether or not its orientation was applied.
	deriveMissingUIDs(img)
	turnUpright(img, readOrientation(data, format))
	return img, nil
}

// jpegEndMarker is EOI (T.81 table B.1).
const jpegEndMarker = "\xff\xd9"

// decodePicture is [image.Decode], but also reads a JPEG that has all its pixels and lacks only its end marker.
func decodePicture(data []byte, format string) (image.Image, error) {
	picture, _, err := image.Decode(bytes.NewReader(data))
	if err == nil || format != "jpeg" {
		return picture, err
	}
	withEnd := io.MultiReader(bytes.NewReader(data), strings.NewReader(jpegEndMarker))
	picture, retryErr := jpeg.Decode(withEnd)
	if retryErr != nil {
		return nil, err
	}
	return picture, nil
}

func unreadablePicture(format string, cause error) error {
	if errors.Is(cause, image.ErrFormat) {
		return ErrUnknownFormat
	}
	return fmt.Errorf("unreadable %s file: %w", strings.ToUpper(format), cause)
}

// maxSide is the greatest width or height that a DICOM image can have.
const maxSide = math.MaxUint16

// pictureSize is [image.DecodeConfig], but refuses a picture that is larger than a DICOM image may be.
func pictureSize(data []byte) (size image.Config, format string, err error) {
	size, format, err = image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return size, format, err
	}
	const rgbaSamples = 4
	var limits codec.Options
	if err := limits.CheckSize(size.Width, size.Height, rgbaSamples); err != nil {
		return size, format, err
	}
	if max(size.Width, size.Height) > maxSide {
		return size, format, fmt.Errorf("it is %d×%d, and no side may be above %d", size.Width, size.Height, maxSide)
	}
	return size, format, nil
}

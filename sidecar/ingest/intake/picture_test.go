package intake_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"example.com/akin/dicomio/codec"
	"example.com/akin/internal/phantom"
	"example.com/akin/sidecar/ingest/intake"
)

// cornerPicture is 64×32 and grey, with a white square at the start of its first row, and a black one at its end.
func cornerPicture() *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, 64, 32))
	draw.Draw(picture, picture.Rect, image.NewUniform(color.Gray{Y: 128}), image.Point{}, draw.Src)
	draw.Draw(picture, image.Rect(0, 0, 8, 8), image.White, image.Point{}, draw.Src)
	draw.Draw(picture, image.Rect(56, 0, 64, 8), image.Black, image.Point{}, draw.Src)
	return picture
}

func cornerJPEG(t *testing.T) []byte {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, cornerPicture(), &jpeg.Options{Quality: 100}); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestEachEXIFOrientationStandsAPictureUprightAndKeepsItsUID(t *testing.T) {
	wide, tall := image.Pt(64, 32), image.Pt(32, 64)
	// The standard says at which side of the upright picture the first row lies, and at which the first column.
	for orientation, want := range map[uint16]struct{ size, white, black image.Point }{
		1: {size: wide, white: image.Pt(0, 0), black: image.Pt(63, 0)},
		2: {size: wide, white: image.Pt(63, 0), black: image.Pt(0, 0)},
		3: {size: wide, white: image.Pt(63, 31), black: image.Pt(0, 31)},
		4: {size: wide, white: image.Pt(0, 31), black: image.Pt(63, 31)},
		5: {size: tall, white: image.Pt(0, 0), black: image.Pt(0, 63)},
		6: {size: tall, white: image.Pt(31, 0), black: image.Pt(31, 63)},
		7: {size: tall, white: image.Pt(31, 63), black: image.Pt(31, 0)},
		8: {size: tall, white: image.Pt(0, 63), black: image.Pt(0, 0)},
		9: {size: wide, white: image.Pt(0, 0), black: image.Pt(63, 0)},
	} {
		for _, claim := range []intake.Claim{intake.Unsaid, intake.IsCervigram} {
			asStored, err := intake.Routing{}.FromUser(cornerJPEG(t), claim)
			if err != nil {
				t.Fatal(err)
			}
			img, err := intake.Routing{}.FromUser(phantom.WithOrientation(cornerJPEG(t), orientation), claim)
			if err != nil {
				t.Fatal(err)
			}
			level := func(p image.Point) uint8 {
				return color.GrayModel.Convert(img.WorkingCopy().At(p.X, p.Y)).(color.Gray).Y
			}
			if img.Size() != want.size || level(want.white) < 250 || level(want.black) > 5 {
				t.Errorf("orientation %d, as a %s: the size is %v, and the corners are %d and %d",
					orientation, img.Kind, img.Size(), level(want.white), level(want.black))
			}
			if img.SOPInstanceUID != asStored.SOPInstanceUID {
				t.Errorf("orientation %d changes the UID", orientation)
			}
		}
	}
}

func TestAJPEGMayLackItsEndMarkerButNoPixels(t *testing.T) {
	file := cornerJPEG(t)
	whole, err := intake.FromUser(file)
	if err != nil {
		t.Fatal(err)
	}
	unended, err := intake.FromUser(file[:len(file)-2])
	if err != nil || unended.PixelDigest() != whole.PixelDigest() {
		t.Errorf("without its end marker: %v", err)
	}
	if _, err := intake.FromUser(file[:len(file)-12]); err == nil {
		t.Error("a file that lacks pixels is taken")
	}
}

func TestTIFFAndBMPAndWebPAreReadWithinTheLimits(t *testing.T) {
	var tiffFile, bmpFile bytes.Buffer
	err := errors.Join(tiff.Encode(&tiffFile, cornerPicture(), nil), bmp.Encode(&bmpFile, cornerPicture()))
	if err != nil {
		t.Fatal(err)
	}
	onePixelWebP, _ := base64.StdEncoding.DecodeString("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==")
	for name, file := range map[string][]byte{"TIFF": tiffFile.Bytes(), "BMP": bmpFile.Bytes(), "WebP": onePixelWebP} {
		if _, err := (intake.Routing{}).FromUser(file, intake.IsCervigram); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}

	const widthAt, heightAt = 18, 22
	huge := bmpFile.Bytes()
	binary.LittleEndian.PutUint32(huge[widthAt:], 20_000)
	binary.LittleEndian.PutUint32(huge[heightAt:], 20_000)
	_, err = intake.FromUser(huge)
	if _, refused := errors.AsType[codec.LimitError](err); !refused {
		t.Errorf("a huge BMP gives %v", err)
	}
}

func TestATextThatStartsLikeABMPIsOfNoKnownFormat(t *testing.T) {
	if _, err := intake.FromUser([]byte("BMI,patient\n23,4711\n24,4712\n")); !errors.Is(err, intake.ErrUnknownFormat) {
		t.Errorf("got %v", err)
	}
}

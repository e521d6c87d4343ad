package intake

import (
	"bytes"
	"image"

	"github.com/bep/imagemeta"
	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/record"
)

// formatsWithOrientation has the formats that can state an orientation, by their names in package image.
var formatsWithOrientation = map[string]imagemeta.ImageFormat{
	"jpeg": imagemeta.JPEG,
	"png":  imagemeta.PNG,
	"tiff": imagemeta.TIFF,
	"webp": imagemeta.WebP,
}

// readOrientation returns the orientation that a plain picture states.
func readOrientation(data []byte, format string) record.Orientation {
	orientation := record.AsStored
	metadataFormat, canState := formatsWithOrientation[format]
	if !canState {
		return orientation
	}
	// A picture whose metadata is damaged is shown as it is stored, as viewers do.
	_, _ = imagemeta.Decode(imagemeta.Options{
		R:           bytes.NewReader(data),
		ImageFormat: metadataFormat,
		Sources:     imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
			// IFD0 describes the picture itself. A thumbnail may have an orientation of its own.
			return tag.Namespace == "IFD0" && tag.Tag == "Orientation"
		},
		HandleTag: func(tag imagemeta.TagInfo) error {
			// The standard asks for 16 bits, and some programs write 32.
			switch value := tag.Value.(type) {
			case uint16:
				orientation = record.OrientationOfTag(int(value))
			case uint32:
				orientation = record.OrientationOfTag(int(value))
			}
			return imagemeta.ErrStopWalking
		},
	})
	return orientation
}

// turnUpright applies an orientation to an image's working copy and to its size.
func turnUpright(img *record.Image, orientation record.Orientation) {
	if orientation == record.AsStored {
		return
	}
	img.Orientation = orientation
	size := orientation.Size(img.Size())
	img.Columns = size.X
	img.Rows = size.Y

	stored := img.WorkingCopy()
	upright := image.Rectangle{Max: orientation.Size(stored.Bounds().Size())}
	var turned draw.Image
	if img.Photograph != nil {
		img.Photograph = image.NewRGBA(upright)
		turned = img.Photograph
	} else {
		img.Grey = image.NewGray(upright)
		turned = img.Grey
	}
	matrix := matrixOf(orientation, stored.Bounds().Size())
	draw.NearestNeighbor.Transform(turned, matrix, stored, stored.Bounds(), draw.Src, nil)
}

// matrixOf returns the affine transformation by which an orientation moves the points of a picture of a size.
func matrixOf(orientation record.Orientation, size image.Point) f64.Aff3 {
	origin := orientation.Point(cervigram.Point{}, size)
	right := orientation.Point(cervigram.Point{X: 1}, size)
	down := orientation.Point(cervigram.Point{Y: 1}, size)
	return f64.Aff3{
		right.X - origin.X, down.X - origin.X, origin.X,
		right.Y - origin.Y, down.Y - origin.Y, origin.Y,
	}
}

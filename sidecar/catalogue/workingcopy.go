package catalogue

import (
	"context"
	"image"

	"golang.org/x/image/draw"

	"example.com/akin/sidecar/record"
)

func (c *Catalogue) putWorkingCopy(ctx context.Context, i *record.Instance, picture image.Image) error {
	file, err := encodePNG(picture)
	if err != nil {
		return err
	}
	return c.blobs.Put(ctx, i.WorkingCopyName(), file)
}

// WorkingCopy returns the reduced copy that Akin keeps of an image. If the error matches [record.ErrDamaged], the
// image has been put on the list of failures, to be mended. It must not be called within a transaction.
func (c *Catalogue) WorkingCopy(ctx context.Context, i *record.Instance) (image.Image, error) {
	checked, err := c.checkedCopy(ctx, i)
	return checked.Picture, err
}

// Thumbnail returns the working copy as a PNG, reduced so that no side is above maxSide.
func (c *Catalogue) Thumbnail(ctx context.Context, i *record.Instance, maxSide int) ([]byte, error) {
	checked, err := c.checkedCopy(ctx, i)
	if err != nil {
		return nil, err
	}
	size := checked.Picture.Bounds().Size()
	if max(size.X, size.Y) <= maxSide {
		return checked.PNG, nil
	}
	return encodePNG(shrink(checked.Picture, maxSide))
}

// shrink scales a picture down so that its longer side is maxSide. A grey picture stays grey.
func shrink(picture image.Image, maxSide int) image.Image {
	size := picture.Bounds().Size()
	longest := max(size.X, size.Y)
	wanted := image.Pt(max(1, size.X*maxSide/longest), max(1, size.Y*maxSide/longest))

	// Each step at most halves the picture, so that the four neighbours of a new pixel leave out no old one.
	small := scale(picture, halfway(size, wanted))
	for small.Rect.Size() != wanted {
		small = scale(small, halfway(small.Rect.Size(), wanted))
	}
	if _, isGrey := picture.(*image.Gray); !isGrey {
		return small
	}

	// Grey is a third of the bytes to compress and send.
	grey := image.NewGray(small.Rect)
	for n := range grey.Pix {
		grey.Pix[n] = small.Pix[4*n]
	}
	return grey
}

// halfway returns half a size, or the wanted size if that is greater.
func halfway(size, wanted image.Point) image.Point {
	return image.Pt(max((size.X+1)/2, wanted.X), max((size.Y+1)/2, wanted.Y))
}

// scale makes each new pixel from its four neighbours. The scaler is fast only into RGBA.
func scale(picture image.Image, size image.Point) *image.RGBA {
	scaled := image.NewRGBA(image.Rectangle{Max: size})
	draw.ApproxBiLinear.Scale(scaled, scaled.Rect, picture, picture.Bounds(), draw.Src, nil)
	return scaled
}

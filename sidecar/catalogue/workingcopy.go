package catalogue

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"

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

// WorkingCopy returns the reduced copy that Akin keeps of an image.
func (c *Catalogue) WorkingCopy(ctx context.Context, i *record.Instance) (image.Image, error) {
	var picture image.Image
	file, err := c.blobs.Get(ctx, i.WorkingCopyName())
	if err == nil {
		picture, err = png.Decode(bytes.NewReader(file))
	}
	if err != nil {
		return nil, fmt.Errorf("working copy of %s: %w", i.SOPInstanceUID, err)
	}
	return picture, nil
}

// Thumbnail returns the working copy as a PNG, reduced so that no side is above maxSide.
func (c *Catalogue) Thumbnail(ctx context.Context, i *record.Instance, maxSide int) ([]byte, error) {
	file, err := c.blobs.Get(ctx, i.WorkingCopyName())
	if err != nil {
		return nil, err
	}
	size, err := png.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	if max(size.Width, size.Height) <= maxSide {
		return file, nil
	}
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	return encodePNG(shrink(picture, maxSide))
}

// shrink scales a picture down so that its longer side is maxSide. A grey picture stays grey.
func shrink(picture image.Image, maxSide int) image.Image {
	size := picture.Bounds().Size()
	longest := max(size.X, size.Y)
	var scaler draw.Scaler = draw.BiLinear
	if longest <= 2*maxSide {
		// At this ratio four neighbours leave out no pixel, and cost a fraction as much.
		scaler = draw.ApproxBiLinear
	}

	// The scalers are fast only into RGBA.
	small := image.NewRGBA(image.Rect(0, 0, max(1, size.X*maxSide/longest), max(1, size.Y*maxSide/longest)))
	scaler.Scale(small, small.Rect, picture, picture.Bounds(), draw.Src, nil)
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

package catalogue

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"

	"golang.org/x/image/draw"

	"example.com/akin/sidecar/store"
)

func (c *Catalogue) putWorkingCopy(ctx context.Context, i *store.Instance, img image.Image) error {
	file, err := encodePNG(img)
	if err != nil {
		return err
	}
	return c.Blobs.Put(ctx, i.WorkingCopy(), file)
}

// WorkingCopy returns the reduced copy of an image.
func (c *Catalogue) WorkingCopy(ctx context.Context, i *store.Instance) (image.Image, error) {
	file, err := c.Blobs.Get(ctx, i.WorkingCopy())
	if err != nil {
		return nil, err
	}
	return png.Decode(bytes.NewReader(file))
}

// Thumbnail returns the working copy as a PNG, reduced to no side above size.
func (c *Catalogue) Thumbnail(ctx context.Context, i *store.Instance, size int) ([]byte, error) {
	file, err := c.Blobs.Get(ctx, i.WorkingCopy())
	if err != nil {
		return nil, err
	}
	full, err := png.DecodeConfig(bytes.NewReader(file))
	longest := max(full.Width, full.Height)
	if err != nil || longest <= size {
		return file, err
	}
	img, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	small := image.NewRGBA(image.Rect(0, 0, max(1, full.Width*size/longest), max(1, full.Height*size/longest)))
	var scaler draw.Scaler = draw.BiLinear
	if longest <= 2*size { // four neighbours then leave out no pixel, at a fraction of the cost
		scaler = draw.ApproxBiLinear
	}
	scaler.Scale(small, small.Rect, img, img.Bounds(), draw.Src, nil) // quick only into RGBA
	if _, ok := img.(*image.Gray); !ok {
		return encodePNG(small)
	}
	grey := image.NewGray(small.Rect) // a third of the bytes to compress and send
	for i := range grey.Pix {
		grey.Pix[i] = small.Pix[4*i]
	}
	return encodePNG(grey)
}

// Radiograph returns the reduced copy of a radiograph.
func (c *Catalogue) Radiograph(ctx context.Context, i *store.Instance) (*image.Gray, error) {
	img, err := c.WorkingCopy(ctx, i)
	if err != nil {
		return nil, fmt.Errorf("working copy of %s: %w", i.SOPInstanceUID, err)
	}
	gray, ok := img.(*image.Gray)
	if !ok {
		return nil, fmt.Errorf("working copy of %s is not grey", i.SOPInstanceUID)
	}
	return gray, nil
}

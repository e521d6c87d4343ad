package phantom

import (
	"image"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

const secondaryCapture = "1.2.840.10008.5.1.4.1.1.7"

// WrapPhotograph returns a Secondary Capture object (PS3.3 A.8.1) with the pixels of img in 8-bit RGB.
func WrapPhotograph(img *image.RGBA, o Options) dicomio.Dataset {
	// The header starts as that of a radiograph, without the options that concern only radiographs.
	o.ViewPosition = ""
	o.Laterality = ""
	o.BitsStored = 0
	o.Monochrome1 = false
	ds := Wrap(image.NewGray(img.Rect), o)
	ds.Delete(tag.WindowCenter, tag.WindowWidth, tag.ViewPosition, tag.ImageLaterality)
	ds.Set(tag.SOPClassUID, secondaryCapture)
	ds.Set(tag.Modality, "XC")       // external-camera photography
	ds.Set(tag.ConversionType, "DI") // digital interface
	ds.Set(tag.PhotometricInterpretation, "RGB")
	ds.Set(tag.SamplesPerPixel, 3)
	ds.Set(tag.PlanarConfiguration, 0)
	ds.Set(tag.PixelData, rgbSamples(img))
	return ds
}

// WrapFrames is [WrapPhotograph] for a multi-frame object (PS3.3 A.8.5). The frames must have one size.
func WrapFrames(frames []*image.RGBA, o Options) dicomio.Dataset {
	var data []byte
	for _, frame := range frames {
		data = append(data, rgbSamples(frame)...)
	}
	ds := WrapPhotograph(frames[0], o)
	ds.Set(tag.SOPClassUID, secondaryCapture+".4")
	ds.Set(tag.NumberOfFrames, len(frames))
	ds.Set(tag.PixelData, data)
	return ds
}

func rgbSamples(img *image.RGBA) []byte {
	data := make([]byte, 0, 3*img.Rect.Dx()*img.Rect.Dy())
	for y := img.Rect.Min.Y; y < img.Rect.Max.Y; y++ {
		for x := img.Rect.Min.X; x < img.Rect.Max.X; x++ {
			rgba := img.Pix[img.PixOffset(x, y):]
			data = append(data, rgba[:3]...)
		}
	}
	return data
}

package dicomio

import (
	"image"
	"math"
)

// rgbRows turns rows of stored values into red, green and blue.
type rgbRows struct {
	// convert may work in place, and its result is valid until the next call.
	convert func(values []float64) []float64
	top     float64 // the value of full intensity
}

// rgbRows returns the conversion to RGB for a frame. Monochrome and RGB values pass through unchanged.
func (o *Object) rgbRows(r *raster) (rgbRows, error) {
	top := math.Exp2(float64(r.stored)) - 1
	switch r.model {
	case paletteColour:
		tables, err := o.palette(r.signed)
		if err != nil {
			return rgbRows{}, err
		}
		row := make([]float64, 3*r.width)
		lookUp := func(indices []float64) []float64 {
			for x, index := range indices {
				row[3*x] = tables[0].at(index)
				row[3*x+1] = tables[1].at(index)
				row[3*x+2] = tables[2].at(index)
			}
			return row
		}
		return rgbRows{convert: lookUp, top: max(tables[0].top(), tables[1].top(), tables[2].top())}, nil
	case ybrFull:
		return rgbRows{convert: fromYBR(top, 0, 1, 1), top: top}, nil
	case ybrPartial:
		// In 8 bits, the partial range has black at 16, 219 steps of luminance and 224 of chrominance.
		black := (top + 1) / 16
		return rgbRows{convert: fromYBR(top, black, 255.0/219, 255.0/224), top: top}, nil
	}
	return rgbRows{convert: func(values []float64) []float64 { return values }, top: top}, nil
}

// fromYBR inverts the equations of PS3.3 C.7.6.3.1.2, which are those of ITU-R BT.601.
func fromYBR(top, black, lumaGain, chromaGain float64) func([]float64) []float64 {
	// These are the shares of red, green and blue in luminance.
	const kr, kg, kb = 0.299, 0.587, 0.114
	neutral := (top + 1) / 2
	return func(values []float64) []float64 {
		for p := values; len(p) >= 3; p = p[3:] {
			y := (p[0] - black) * lumaGain
			blue := (p[1] - neutral) * (chromaGain * 2 * (1 - kb))
			red := (p[2] - neutral) * (chromaGain * 2 * (1 - kr))
			p[0] = math.Floor(clamp(y+red, top) + 0.5)
			p[1] = math.Floor(clamp(y-kr/kg*red-kb/kg*blue, top) + 0.5)
			p[2] = math.Floor(clamp(y+blue, top) + 0.5)
		}
		return values
	}
}

// clamp keeps v from 0 to top, and takes NaN for 0.
func clamp(v, top float64) float64 {
	switch {
	case v > top:
		return top
	case v > 0:
		return v
	}
	return 0
}

// displayColour converts a frame that is not monochrome to 8-bit RGB.
func (o *Object) displayColour(r *raster) (image.Image, error) {
	rows, err := o.rgbRows(r)
	if err != nil {
		return nil, err
	}
	img := image.NewRGBA(image.Rect(0, 0, r.width, r.height))
	scale := 255 / rows.top
	level := func(v float64) uint8 { return uint8(clamp(v*scale, 255) + 0.5) }
	r.eachRow(func(y int, values []float64) {
		dst := img.Pix[y*img.Stride:]
		src := rows.convert(values)
		for len(src) >= 3 && len(dst) >= 4 {
			dst[0], dst[1], dst[2], dst[3] = level(src[0]), level(src[1]), level(src[2]), 255
			src = src[3:]
			dst = dst[4:]
		}
	})
	return img, nil
}

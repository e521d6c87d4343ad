package jpeg

import (
	"bytes"

	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/marker"
)

// statedColour reads the colour model from the JFIF and Adobe segments and the component IDs.
// Failing those, subsampling means YCbCr, since no encoder subsamples RGB unasked.
// If these signs contradict each other, the colour is unstated.
func statedColour(img *marker.Image) codec.Colour {
	c := img.Components
	if len(c) != 3 {
		return codec.ColourUnstated
	}
	rgb := c[0].ID == 'R' && c[1].ID == 'G' && c[2].ID == 'B'
	ycc := false
	for _, s := range img.Scans[0].Setup {
		switch {
		case s.Code == marker.APP0 && bytes.HasPrefix(s.Body, []byte("JFIF\x00")):
			ycc = true
		case s.Code == marker.APP14 && bytes.HasPrefix(s.Body, []byte("Adobe")) && len(s.Body) >= 12:
			transform := s.Body[11]
			switch transform {
			case 0:
				rgb = true
			case 1:
				ycc = true
			}
		}
	}
	subsampled := c[0].H*c[0].V > c[1].H*c[1].V
	switch {
	case rgb && !ycc:
		return codec.ColourRGB
	case !rgb && (ycc || subsampled):
		return codec.ColourYCbCr
	}
	return codec.ColourUnstated
}

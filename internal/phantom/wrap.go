package phantom

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"image"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

const computedRadiography = "1.2.840.10008.5.1.4.1.1.1"

// Options are the header of a wrapped image. An empty option gives an empty attribute, unless noted.
type Options struct {
	PatientName, PatientID string
	// StudyUID, SeriesUID and InstanceUID are new when empty.
	StudyUID, SeriesUID, InstanceUID string
	// StudyDate is YYYYMMDD.
	StudyDate                           string
	StudyDescription, SeriesDescription string
	BodyPart, ViewPosition, Laterality  string
	// BitsStored is from 8 to 16; 0 means 8.
	BitsStored int
	// Monochrome1 stores the pixels inverted, as many CR readers do. The image displays the same.
	Monochrome1 bool
}

// Options returns the header values that belong to the kind, with descriptions that call the image synthetic.
func (k Kind) Options() Options {
	return Options{
		StudyDescription:  "Synthetic phantom",
		SeriesDescription: "Synthetic " + k.Name,
		BodyPart:          k.BodyPart,
		ViewPosition:      k.ViewPosition,
		Laterality:        k.Laterality,
	}
}

// Wrap returns a Computed Radiography object (PS3.3 A.2) that displays as img, whatever its depth and polarity.
// It panics if BitsStored is out of range.
func Wrap(img *image.Gray, o Options) dicomio.Dataset {
	var ds dicomio.Dataset
	for t, value := range map[tag.Tag]string{
		tag.SOPClassUID:       computedRadiography,
		tag.Modality:          "CR",
		tag.StudyInstanceUID:  cmp.Or(o.StudyUID, dicomio.NewUID()),
		tag.SeriesInstanceUID: cmp.Or(o.SeriesUID, dicomio.NewUID()),
		tag.SOPInstanceUID:    cmp.Or(o.InstanceUID, dicomio.NewUID()),
		tag.PatientName:       o.PatientName,
		tag.PatientID:         o.PatientID,
		tag.StudyDate:         o.StudyDate,
		tag.StudyDescription:  o.StudyDescription,
		tag.SeriesDescription: o.SeriesDescription,
		tag.BodyPartExamined:  o.BodyPart,
		tag.ViewPosition:      o.ViewPosition,
		// Unlike the series' Laterality, this attribute is allowed for paired and unpaired parts alike.
		tag.ImageLaterality: o.Laterality,
		tag.StudyID:         "1",
		tag.SeriesNumber:    "1",
		tag.InstanceNumber:  "1",
	} {
		ds.Set(t, value)
	}
	// These attributes are of Type 2: they must be present, but may be empty.
	for _, t := range []tag.Tag{
		tag.PatientBirthDate, tag.PatientSex, tag.StudyTime, tag.AccessionNumber,
		tag.ReferringPhysicianName, tag.Manufacturer, tag.PatientOrientation,
	} {
		ds.Set(t)
	}
	setPixels(&ds, img, cmp.Or(o.BitsStored, 8), o.Monochrome1)
	return ds
}

func setPixels(ds *dicomio.Dataset, img *image.Gray, bits int, inverted bool) {
	if bits < 8 || bits > 16 {
		panic(fmt.Sprintf("phantom: BitsStored is %d, not from 8 to 16", bits))
	}
	maxValue := 1<<bits - 1
	bytesPerPixel := (bits + 7) / 8
	data := make([]byte, 0, bytesPerPixel*img.Rect.Dx()*img.Rect.Dy())
	for y := img.Rect.Min.Y; y < img.Rect.Max.Y; y++ {
		row := img.Pix[img.PixOffset(img.Rect.Min.X, y):][:img.Rect.Dx()]
		for _, grey := range row {
			value := (int(grey)*maxValue + 127) / 255 // scaled to the bit depth, and rounded
			if inverted {
				value = maxValue - value
			}
			if bytesPerPixel == 1 {
				data = append(data, byte(value))
			} else {
				data = binary.LittleEndian.AppendUint16(data, uint16(value))
			}
		}
	}
	photometric := "MONOCHROME2"
	if inverted {
		photometric = "MONOCHROME1"
	}
	ds.Set(tag.PhotometricInterpretation, photometric)
	ds.Set(tag.SamplesPerPixel, 1)
	ds.Set(tag.Rows, img.Rect.Dy())
	ds.Set(tag.Columns, img.Rect.Dx())
	ds.Set(tag.BitsAllocated, 8*bytesPerPixel)
	ds.Set(tag.BitsStored, bits)
	ds.Set(tag.HighBit, bits-1)
	ds.Set(tag.PixelRepresentation, 0)
	// This window is the identity (PS3.3 C.11.2.1.2.1).
	ds.Set(tag.WindowCenter, (maxValue+1)/2)
	ds.Set(tag.WindowWidth, maxValue+1)
	ds.Set(tag.PixelData, data)
}

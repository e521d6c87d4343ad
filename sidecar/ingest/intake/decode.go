package intake

import (
	"fmt"
	"image"
	"image/color"
	"strconv"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/radiographs/header"
	"example.com/akin/sidecar/record"
)

// A decoder makes the [record.Image] of one kind of image.
type decoder struct {
	// pixels decodes a frame of a DICOM object. It may decode it smaller, down to side, which is the working copy's.
	pixels func(object *dicomio.Object, frame, side int) (dicomio.Rendering, error)
	side   int
	// reduce returns an image that has its kind, its size and its working copy.
	reduce func(image.Image) (*record.Image, error)
	// readHeader adds the attributes that only this kind has. It is nil if there are none.
	readHeader func(*record.Image, *dicomio.Object)
}

// fromDICOM decodes the first frame of an object, and reads its header.
func fromDICOM(object *dicomio.Object, d decoder) (*record.Image, error) {
	defer pixelBudget.reserve(frameMemory(object))()
	rendering, err := d.pixels(object, 0, d.side)
	if err != nil {
		return nil, err
	}
	img, err := d.reduce(rendering.Image)
	if err != nil {
		return nil, err
	}
	if rendering.Uncorrected != nil {
		img.Uncorrected, err = d.reduce(rendering.Uncorrected)
		if err != nil {
			return nil, err
		}
	}

	img.Instance = Name(object.Dataset)
	img.Patient = Patient(object.Dataset)
	img.Header = header.Read(object.Dataset)
	img.Attributes = Attributes(object.Dataset)
	img.Numbers = record.Numbers{
		Series:   integerText(object.Dataset, tag.SeriesNumber),
		Instance: integerText(object.Dataset, tag.InstanceNumber),
	}
	img.Derivation = derivationOf(object.Dataset)
	// The size comes from the header, since the picture may have been decoded smaller.
	img.Rows, _ = object.Int(tag.Rows)
	img.Columns, _ = object.Int(tag.Columns)
	// A code string has at most 16 characters (PS3.5 table 6.2-1).
	img.Modality = fmt.Sprintf("%.16s", strings.ToUpper(object.Text(tag.Modality)))
	img.StudyDate = date(object.Text(tag.StudyDate))
	if d.readHeader != nil {
		d.readHeader(img, object)
	}

	img.Subject, err = reportSubject(object, img.Instance)
	if err != nil {
		img.Unreportable = "a report could not repeat its patient and study faithfully: " + err.Error()
		deriveMissingUIDs(img)
	}
	return img, nil
}

// integerText returns an attribute's integer as text, or "" if it has none.
func integerText(ds dicomio.Dataset, t tag.Tag) string {
	number, ok := ds.Int(t)
	if !ok {
		return ""
	}
	return strconv.Itoa(number)
}

// checkValid returns an error unless a report may repeat the UIDs of an image.
func checkValid(uids event.Instance) error {
	stored := event.Event{Kind: event.Stored, Instance: uids}
	if err := stored.Validate(); err != nil {
		return err
	}
	for _, uid := range []struct{ name, value string }{
		{name: "Study Instance", value: uids.StudyInstanceUID},
		{name: "Series Instance", value: uids.SeriesInstanceUID},
		{name: "SOP Instance", value: uids.SOPInstanceUID},
		{name: "SOP Class", value: uids.SOPClassUID},
	} {
		if uid.value != "" && !dicomio.ValidUID(uid.value) {
			return fmt.Errorf("the %s UID is invalid, as it is not at most 64 digits and dots", uid.name)
		}
	}
	return nil
}

// reportSubject returns the encoded attributes from which a report takes its patient and study.
func reportSubject(object *dicomio.Object, uids event.Instance) ([]byte, error) {
	if err := checkValid(uids); err != nil {
		return nil, err
	}
	subject := sr.Subject(object.Dataset)
	// A report can do without these, which is better than guessing at text that could not be decoded.
	for _, t := range []tag.Tag{tag.StudyDescription, tag.ReferringPhysicianName, tag.OtherPatientIDsSequence} {
		if object.TextError(t) != nil {
			subject.Delete(t)
		}
	}
	if err := object.TextError(subject.Tags()...); err != nil {
		return nil, err
	}
	return dicomio.Encode(subject)
}

// deriveMissingUIDs replaces each UID that is absent or unsafe by one that follows from the image's pixels.
func deriveMissingUIDs(img *record.Image) {
	digest := img.PixelDigest()
	if img.Uncorrected != nil {
		// The file keeps the UIDs under which it was imported without the correction.
		digest = img.Uncorrected.PixelDigest()
	}
	for level, uid := range map[string]*string{
		"study":    &img.StudyInstanceUID,
		"series":   &img.SeriesInstanceUID,
		"instance": &img.SOPInstanceUID,
	} {
		if !dicomio.SafeUID(*uid) {
			*uid = dicomio.DerivedUID("picture", level, digest)
		}
	}
}

// These are amounts by which the channels of a pixel differ, in 16 bits.
const (
	// faintColour is more than compression gives to a grey picture.
	faintColour = 6 << 8
	// clearColour is more than a tinted radiograph has.
	clearColour = 40 << 8
)

// colourful tells whether more than a fifth of a picture is in colour. That tells a photograph or a screenshot from
// a radiograph that was saved as RGB, perhaps with coloured annotations.
func colourful(picture image.Image) bool { return colouredBeyond(picture, clearColour) }

// colouredBeyond tells whether the channels differ by more than an amount in more than a fifth of a picture.
func colouredBeyond(picture image.Image, spread uint32) bool {
	model := picture.ColorModel()
	if model == color.GrayModel || model == color.Gray16Model {
		return false
	}
	// The picture is sampled on a grid with so many points to a side.
	const grid = 48
	bounds := picture.Bounds()
	coloured := 0
	for row := range grid {
		y := bounds.Min.Y + row*bounds.Dy()/grid
		for column := range grid {
			x := bounds.Min.X + column*bounds.Dx()/grid
			r, g, b, _ := picture.At(x, y).RGBA()
			if max(r, g, b)-min(r, g, b) > spread {
				coloured++
			}
		}
	}
	return coloured > grid*grid/5
}

// Package intake decides which objects are for Akin, and reduces those to a
// working copy and the facts of their header, or to what they mark on a photograph.
package intake

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // for files that people hand over
	_ "image/png"
	"math"
	"os"
	"strings"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/sr"
	"example.com/akin/features/cervigram"
	"example.com/akin/features/radiograph"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/header"
)

// The kinds of image. A radiograph gets an IRMA code, and a cervigram markings.
const (
	Radiograph = "radiograph"
	Cervigram  = "cervigram"
)

// ErrUnknownFormat reports a file that is none of the formats that Akin reads.
var ErrUnknownFormat = errors.New("not a DICOM, PNG or JPEG file")

// Image is a decoded image. It holds on to none of the file's bytes.
type Image struct {
	// Instance is made up from the pixels for a PNG or JPEG.
	event.Instance
	Kind          string
	Rows, Columns int
	// WorkingCopy is the reduced copy of a radiograph, and Photograph that of a cervigram's first frame.
	WorkingCopy *image.Gray
	Photograph  *image.RGBA
	Frames      int
	Stage       cervigram.Stage

	Modality, StudyDate                       string
	Issuer, PatientID, PatientName, BirthDate string
	Header                                    header.Facts
	// Subject is the encoded data set from which a report takes its patient and
	// study. If it is nil, Unreportable says why.
	Subject      []byte
	Unreportable string
}

// ReadFile reads a file that is no larger than the largest DICOM object.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return dicomio.ReadAll(file)
}

// Name returns the UIDs of an object.
func Name(ds dicomio.Dataset) event.Instance {
	r := sr.ReferenceTo(ds)
	return event.Instance{StudyInstanceUID: r.Study, SeriesInstanceUID: r.Series, SOPInstanceUID: r.Instance, SOPClassUID: r.Class}
}

// FromArchive decodes a DICOM object. The error is a [Skip] if it is sound, but not for Akin.
func (r Routing) FromArchive(data []byte) (*Image, error) {
	object, err := dicomio.Parse(data)
	if err != nil {
		return nil, err
	}
	return r.FromObject(object)
}

// FromObject is [Routing.FromArchive] for an object that has been parsed.
func (r Routing) FromObject(object *dicomio.Object) (*Image, error) {
	if err := Route(object); err != nil {
		return r.route(object, err)
	}
	return fromDICOM(object, toRadiograph)
}

// FromUser decodes a file that a person hands over as a radiograph. That may
// also be a PNG, a JPEG, or a secondary capture that does not say what it shows.
func FromUser(data []byte) (*Image, error) {
	object, err := dicomio.Parse(data)
	if errors.Is(err, dicomio.ErrNotDICOM) {
		return fromPicture(data, toRadiograph)
	}
	if err != nil {
		return nil, err
	}
	return fromUserObject(object)
}

func fromUserObject(object *dicomio.Object) (*Image, error) {
	doubt := Route(object)
	if doubt != nil && !errors.Is(doubt, errUnspecific) {
		return nil, doubt
	}
	img, err := fromDICOM(object, toRadiograph)
	if err == nil && doubt != nil {
		img.Subject, img.Unreportable = nil, doubt.Error()
	}
	return img, err
}

// Load is [FromUser] for a path.
func Load(path string) (*Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if object := dicomio.ParseInPlace(file); object != nil {
		return fromUserObject(object)
	}
	data, err := dicomio.ReadAll(file)
	if err != nil {
		return nil, err
	}
	return FromUser(data)
}

func fromPixels(picture image.Image) (*Image, error) {
	if colourful(picture) {
		return nil, Skip("a colour picture")
	}
	size := picture.Bounds().Size()
	return &Image{Kind: Radiograph, Rows: size.Y, Columns: size.X, WorkingCopy: radiograph.WorkingCopy(picture)}, nil
}

// A reduction makes the working copy of one kind of image.
type reduction struct {
	decode func(o *dicomio.Object, frame, side int) (image.Image, error)
	side   int
	reduce func(image.Image) (*Image, error)
}

var (
	toRadiograph = reduction{(*dicomio.Object).Reduced, radiograph.WorkingSide, fromPixels}
	toCervigram  = reduction{(*dicomio.Object).Display, cervigram.WorkingSide, photograph}
)

func fromPicture(data []byte, to reduction) (*Image, error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) {
		return nil, ErrUnknownFormat
	}
	if err == nil {
		err = codec.Options{}.CheckSize(size.Width, size.Height, 4)
	}
	if err == nil && max(size.Width, size.Height) > math.MaxUint16 {
		err = fmt.Errorf("it is %d×%d, and no side may be above %d", size.Width, size.Height, math.MaxUint16)
	}
	var picture image.Image
	if err == nil {
		picture, _, err = image.Decode(bytes.NewReader(data))
	}
	if err != nil {
		return nil, fmt.Errorf("unreadable %s file: %w", strings.ToUpper(format), err)
	}
	img, err := to.reduce(picture)
	if err != nil {
		return nil, err
	}
	img.Unreportable = "it is not a DICOM file, so it has no study for a report"
	img.nameByPixels()
	return img, nil
}

func fromDICOM(object *dicomio.Object, to reduction) (*Image, error) {
	picture, err := to.decode(object, 0, to.side)
	if err != nil {
		return nil, err
	}
	img, err := to.reduce(picture)
	if err != nil {
		return nil, err
	}
	img.Instance, img.Header = Name(object.Dataset), header.Read(object.Dataset)
	if img.Kind == Cervigram {
		img.Frames, img.Stage = object.Frames(), stage(object.Dataset)
	}
	img.Rows, _ = object.Int(tag.Rows) // the picture may have been decoded smaller
	img.Columns, _ = object.Int(tag.Columns)
	img.Modality, img.StudyDate = fmt.Sprintf("%.16s", strings.ToUpper(object.Text(tag.Modality))), date(object.Text(tag.StudyDate))
	img.Issuer, img.PatientID = object.Text(tag.IssuerOfPatientID), object.Text(tag.PatientID)
	img.PatientName, img.BirthDate = object.Text(tag.PatientName), date(object.Text(tag.PatientBirthDate))

	subject := sr.Subject(object.Dataset)
	for _, t := range []tag.Tag{tag.StudyDescription, tag.ReferringPhysicianName, tag.OtherPatientIDsSequence} {
		if object.TextError(t) != nil { // a report is better without these than with a guess
			subject.Delete(t)
		}
	}
	err = cmp.Or(event.Event{Kind: event.Stored, Instance: img.Instance}.Validate(), object.TextError(subject.Tags()...))
	if err == nil {
		img.Subject, err = dicomio.Encode(subject)
	}
	if err != nil {
		img.Unreportable = "a report could not repeat its patient and study faithfully: " + err.Error()
		img.nameByPixels()
	}
	return img, nil
}

// date returns a DA value as YYYYMMDD, or "" if it is no date. ACR-NEMA wrote dots.
func date(value string) string {
	value = strings.NewReplacer(".", "", "-", "").Replace(value)
	if _, err := time.Parse("20060102", value); err != nil {
		return ""
	}
	return value
}

// Size returns the size of the original.
func (img *Image) Size() image.Point { return image.Pt(img.Columns, img.Rows) }

// Reduced returns the working copy of either kind of image.
func (img *Image) Reduced() image.Image {
	if img.Kind == Cervigram {
		return img.Photograph
	}
	return img.WorkingCopy
}

// PixelDigest is the same for two images exactly when their working copies are.
func (img *Image) PixelDigest() string {
	hash := sha256.New()
	fmt.Fprint(hash, img.Reduced().Bounds())
	if img.Kind == Cervigram {
		hash.Write(img.Photograph.Pix)
	} else {
		hash.Write(img.WorkingCopy.Pix)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// nameByPixels makes up the UIDs that the image lacks.
func (img *Image) nameByPixels() {
	digest := img.PixelDigest()
	for level, uid := range map[string]*string{
		"study": &img.StudyInstanceUID, "series": &img.SeriesInstanceUID, "instance": &img.SOPInstanceUID,
	} {
		if !dicomio.ValidUID(*uid) {
			*uid = dicomio.DerivedUID("picture", level, digest)
		}
	}
}

package intake

import (
	"errors"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr/graphic"
	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/record"
)

const (
	vlEndoscopic      = storageRoot + "77.1.1"
	vlPhotographic    = storageRoot + "77.1.4"
	videoEndoscopic   = vlEndoscopic + ".1"
	videoPhotographic = vlPhotographic + ".1"
)

var (
	// cameraClasses hold only what a camera saw.
	cameraClasses     = []string{vlEndoscopic, vlPhotographic, videoEndoscopic, videoPhotographic}
	photographClasses = slices.Concat(cameraClasses, []string{secondaryCapture, secondaryCaptureTrueColour})
	// cameraModalities includes CP, the retired term for colposcopy.
	cameraModalities     = []string{"ES", "XC", "GM", "CP"}
	photographModalities = slices.Concat(cameraModalities, []string{"OT", "SC"})
)

var cervigramKind = imageKind{
	name:       record.Cervigram,
	wantsClass: wantsForCervigrams,
	resembles:  isPhotograph,
	decode:     decodeCervigram,
}

// wantsForCervigrams tells whether an object of a SOP class can be a cervigram, or can mark one.
func wantsForCervigrams(r Routing, class string) bool {
	if r.Off {
		return false
	}
	return slices.Contains(photographClasses, class) || graphic.Reads(class)
}

// MayConcernCervigram tells whether an object of a SOP class could be a cervigram or mark one, under any routing.
// The class is "" if it is not known.
func MayConcernCervigram(class string) bool {
	return class == "" || wantsForCervigrams(Routing{}, class)
}

// isPhotograph tells whether an object has the SOP class and modality of one, and does not call itself anything else.
func isPhotograph(object *dicomio.Object) bool {
	if !slices.Contains(photographClasses, Name(object.Dataset).SOPClassUID) {
		return false
	}
	modality := strings.ToUpper(object.Text(tag.Modality))
	if modality != "" && !slices.Contains(photographModalities, modality) {
		return false
	}
	return checkClinical(object) == nil
}

// decodeCervigram decodes a photograph, if its header is that of a cervigram and its pixels do not gainsay that.
func decodeCervigram(r Routing, object *dicomio.Object) (*record.Image, error) {
	check, err := r.admits(object)
	if err != nil {
		return nil, notOfKind{err}
	}
	if videoSyntax.MatchString(object.TransferSyntax) {
		return nil, notOfKind{errors.New("it is a video in MPEG or HEVC, which Akin does not decode")}
	}
	img, err := fromDICOM(object, cervigramDecoder)
	if err != nil {
		return nil, err
	}
	switch check {
	case mustShowCervix:
		err = checkShowsCervix(img)
	case mustBePhotograph:
		err = checkIsPhotograph(img)
	}
	if err != nil {
		return nil, notOfKind{err}
	}
	return img, nil
}

// videoSyntax matches the transfer syntaxes of MPEG-2, H.264 and HEVC (PS3.6 table A-1).
var videoSyntax = regexp.MustCompile(`^1\.2\.840\.10008\.1\.2\.4\.10[0-8](\.1)?$`)

// checkIsPhotograph returns why an image whose header says cervix is plainly no photograph, or nil.
func checkIsPhotograph(img *record.Image) error {
	if err := cervigram.CheckNotDocument(img.Photograph); err != nil {
		return err
	}
	// A red-free filter can give a grey photograph. But a grey capture that names no camera is more likely an
	// ultrasound or MR image of the cervix.
	fromCamera := slices.Contains(cameraClasses, img.SOPClassUID) || slices.Contains(cameraModalities, img.Modality)
	if fromCamera || img.Stage != cervigram.UnknownStage || colouredBeyond(img.Photograph, faintColour) {
		return nil
	}
	return errors.New("it is grey, and its header names neither a camera nor a stage")
}

// checkShowsCervix returns why a photograph does not look like a cervix, or nil. A header that says iodine or green
// filter is believed, as those take away the pink by which a cervix is known.
func checkShowsCervix(img *record.Image) error {
	if img.Stage == cervigram.Iodine || img.Stage == cervigram.GreenFilter {
		return checkIsPhotograph(img)
	}
	return cervigram.CheckPhotograph(img.Photograph)
}

var cervigramDecoder = decoder{
	pixels:     displayPhotograph,
	side:       cervigram.WorkingSide,
	reduce:     reduceCervigram,
	readHeader: readCervigramHeader,
}

func displayPhotograph(object *dicomio.Object, frame, side int) (dicomio.Rendering, error) {
	picture, err := object.Display(frame, side)
	return dicomio.Rendering{Image: picture}, err
}

func reduceCervigram(picture image.Image) (*record.Image, error) {
	size := picture.Bounds().Size()
	return &record.Image{
		Kind:       record.Cervigram,
		Rows:       size.Y,
		Columns:    size.X,
		Photograph: cervigram.WorkingCopy(picture),
	}, nil
}

func readCervigramHeader(img *record.Image, object *dicomio.Object) {
	img.Frames = object.Frames()
	img.Stage = readStage(object.Dataset)
}

// asCervigram decodes a file as a cervigram, whatever the rules and the pixels say.
func asCervigram(data []byte) (*record.Image, error) {
	object, err := dicomio.Parse(data)
	if errors.Is(err, dicomio.ErrNotDICOM) {
		return fromPicture(data, cervigramDecoder)
	}
	if err != nil {
		return nil, err
	}
	if err := CheckNotDirectory(object); err != nil {
		return nil, err
	}
	if !isPhotograph(object) {
		class := className(Name(object.Dataset).SOPClassUID)
		modality := object.Text(tag.Modality)
		const format = "not a cervigram: the header is not that of a photograph (%s, modality %.16q)"
		return nil, record.WithPlainText(fmt.Errorf(format, class, modality), "the file is not a photograph")
	}
	return fromDICOM(object, cervigramDecoder)
}

// MayBeCervigram is the reason for skipping a file that would be taken under the claim [IsCervigram].
// Each interface tells its own user how to make that claim.
type MayBeCervigram struct{ error }

func (e MayBeCervigram) Unwrap() error { return e.error }

// guessCervigram is the last resort for a person's file that has been skipped. It returns a cervigram if the claim
// allows a guess and the pixels show a cervix. Otherwise it returns skipped, as a [MayBeCervigram] if it could be one.
func guessCervigram(data []byte, claim Claim, skipped error) (*record.Image, error) {
	img, err := asCervigram(data)
	if err != nil {
		return nil, skipped
	}
	if claim == Guess && checkShowsCervix(img) == nil {
		return img, nil
	}
	const plain = "Akin did not recognise this picture as a radiograph or a cervigram"
	return nil, record.WithPlainText(MayBeCervigram{skipped}, plain)
}

package intake

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr/graphic"
	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/record"
)

const (
	vlEndoscopic   = storageRoot + "77.1.1"
	vlPhotographic = storageRoot + "77.1.4"
)

var (
	photographClasses = []string{secondaryCapture, secondaryCaptureTrueColour, vlEndoscopic, vlPhotographic}
	// photographModalities includes CP, the retired term for colposcopy.
	photographModalities = []string{"ES", "XC", "GM", "CP", "OT", "SC"}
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

// decodeCervigram decodes a photograph, if its header meets the site's rules and its pixels show a cervix.
func decodeCervigram(r Routing, object *dicomio.Object) (*record.Image, error) {
	checkPixels, err := r.admits(object)
	if err != nil {
		return nil, notOfKind{err}
	}
	img, err := fromDICOM(object, cervigramDecoder)
	if err != nil {
		return nil, err
	}
	if checkPixels {
		if err := checkShowsCervix(img); err != nil {
			return nil, notOfKind{err}
		}
	}
	return img, nil
}

// checkShowsCervix returns why a photograph does not look like a cervix, or nil. Iodine and a green filter take away
// the pink by which a cervix is known, so at those stages it only asks for a picture in colour.
func checkShowsCervix(img *record.Image) error {
	notPink := img.Stage == cervigram.Iodine || img.Stage == cervigram.GreenFilter
	if notPink && colourful(img.Photograph) {
		return nil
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
		return nil, fmt.Errorf("not a cervigram: the header is not that of a photograph (%s, modality %.16q)",
			class, modality)
	}
	return fromDICOM(object, cervigramDecoder)
}

// guessCervigram is the last resort for a person's file that has been skipped. It returns a cervigram if the claim
// allows a guess and the pixels show a cervix. Otherwise it returns skipped, with a hint if the file could be one.
func guessCervigram(data []byte, claim Claim, skipped error) (*record.Image, error) {
	img, err := asCervigram(data)
	if err != nil {
		return nil, skipped
	}
	if claim == Guess && checkShowsCervix(img) == nil {
		return img, nil
	}
	return nil, fmt.Errorf("%w; if it is a cervigram, say so with --cervigram or kind=cervigram", skipped)
}

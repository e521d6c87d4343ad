package intake

import (
	"errors"
	"image"
	"os"
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

// These are Fujifilm's private SOP classes for CR, as GDCM's table of media storage classes has them.
const (
	fujiCR            = "1.2.392.200036.9125.1.1.2"
	fujiMammographyCR = "1.2.392.200036.9125.1.1.4"
)

var (
	// forPresentation has the SOP classes of CR, and of DX and MG images that are ready to view.
	forPresentation = []string{storageRoot + "1", storageRoot + "1.1", storageRoot + "1.2", fujiCR, fujiMammographyCR}
	// forProcessing has the SOP classes of raw DX and MG images.
	forProcessing = []string{storageRoot + "1.1.1", storageRoot + "1.2.1"}
	// captureClasses hold a radiograph if their modality says so.
	captureClasses = []string{secondaryCapture, secondaryCaptureByte, secondaryCaptureWord, secondaryCaptureTrueColour}

	// radiographModalities has the standard's terms, and then those that devices write in their place.
	radiographModalities = []string{"CR", "DX", "MG", "RG", "DR", "DDR", "XR", "RX", "XRAY", "X-RAY"}
)

// isPrivateClass tells whether a vendor has defined a SOP class. Like a secondary capture, an image of such a class
// is a radiograph if its modality says so.
func isPrivateClass(class string) bool {
	const standardRoot = "1.2.840.10008."
	return class != "" && !strings.HasPrefix(class, standardRoot)
}

// errUnspecific is the one Skip that a person overrules by handing Akin the file.
const errUnspecific = Skip("a secondary capture whose modality is not CR, DX, MG or RG")

// screenForRadiographs returns a [Skip] if an object of a SOP class can neither be a radiograph nor reject one.
// The class is "" if it is not known yet.
func screenForRadiographs(class string) error {
	switch {
	case class == "", class == KeyObjectSelection:
		return nil
	case slices.Contains(forPresentation, class), slices.Contains(captureClasses, class), isPrivateClass(class):
		return nil
	case slices.Contains(forProcessing, class):
		return errRaw
	}
	return skipf("the SOP class is %s", className(class))
}

// Route returns a [Skip] unless the header is that of a radiograph.
func Route(object *dicomio.Object) error {
	class := Name(object.Dataset).SOPClassUID
	if err := screenForRadiographs(class); err != nil {
		return err
	}
	if err := CheckNotDirectory(object); err != nil {
		return err
	}
	if err := checkClinical(object); err != nil {
		return err
	}
	modality := strings.ToUpper(object.Text(tag.Modality))
	isUnknownClass := isPrivateClass(class) && !slices.Contains(forPresentation, class)
	switch {
	case isUnknownClass && object.Frames() == 0:
		return skipf("the SOP class is %s, and it has no pixels", className(class))
	case object.Frames() > 1:
		return skipf("it has %d frames", object.Frames())
	case slices.Contains(forPresentation, class), slices.Contains(radiographModalities, modality):
		return nil
	case isUnknownClass:
		return skipf("the SOP class is %s, and the modality %.16q", className(class), object.Text(tag.Modality))
	case modality == "OT", modality == "SC", modality == "":
		return errUnspecific
	}
	return SkipModality(object.Text(tag.Modality))
}

var radiographDecoder = decoder{
	pixels: (*dicomio.Object).Render,
	side:   radiograph.WorkingSide,
	reduce: reduceRadiograph,
}

func reduceRadiograph(picture image.Image) (*record.Image, error) {
	if colourful(picture) {
		return nil, Skip("a colour picture")
	}
	size := picture.Bounds().Size()
	return &record.Image{
		Kind:    record.Radiograph,
		Rows:    size.Y,
		Columns: size.X,
		Grey:    radiograph.WorkingCopy(picture),
	}, nil
}

// FromUser decodes a file that a person hands over as a radiograph. That may
// also be a plain picture, or a secondary capture that does not say what it shows.
func FromUser(data []byte) (*record.Image, error) {
	object, err := dicomio.Parse(data)
	if errors.Is(err, dicomio.ErrNotDICOM) {
		return fromPicture(data, radiographDecoder)
	}
	if err != nil {
		return nil, err
	}
	return fromUserObject(object)
}

// Load is [FromUser] for a path.
func Load(path string) (*record.Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	object := dicomio.ParseInPlace(file)
	if object != nil {
		return fromUserObject(object)
	}
	data, err := dicomio.ReadAll(file)
	if err != nil {
		return nil, err
	}
	return FromUser(data)
}

func fromUserObject(object *dicomio.Object) (*record.Image, error) {
	skipped := Route(object)
	unspecific := errors.Is(skipped, errUnspecific)
	if skipped != nil && !unspecific {
		return nil, skipped
	}
	img, err := fromDICOM(object, radiographDecoder)
	if err != nil {
		return nil, err
	}
	if unspecific {
		// Its header does not say that it is a radiograph, so no report may say so.
		img.Subject = nil
		img.Unreportable = skipped.Error()
	}
	return img, nil
}

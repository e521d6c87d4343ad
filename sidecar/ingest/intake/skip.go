package intake

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"
	"github.com/suyashkumar/dicom/pkg/uid"

	"example.com/akin/dicomio"
)

// Skip is the reason why a sound object is not for Akin.
type Skip string

func (s Skip) Error() string { return "not a radiograph: " + string(s) }

func skipf(format string, args ...any) error { return Skip(fmt.Sprintf(format, args...)) }

// IsSkip tells whether an error is a [Skip].
func IsSkip(err error) bool {
	_, skipped := errors.AsType[Skip](err)
	return skipped
}

const errRaw = Skip("raw detector data (FOR PROCESSING)")

// CheckNotDirectory returns a [Skip] for a DICOMDIR, which lists the files of a disc (PS3.10 8.6).
func CheckNotDirectory(object *dicomio.Object) error {
	const mediaStorageDirectory = "1.2.840.10008.1.3.10"
	if object.Meta.Text(tag.MediaStorageSOPClassUID) == mediaStorageDirectory || object.Has(tag.DirectoryRecordSequence) {
		return Skip("a DICOMDIR, which only lists other files")
	}
	return nil
}

// doseSheet matches the words with which devices describe a dose sheet or a screenshot.
var doseSheet = regexp.MustCompile(`(?i)screen ?(save|shot)` +
	`|dose[ _-]?(report|sheet|info|summary|record|screen|page)` +
	`|dosis(bericht|protokoll)` +
	`|(exam|patient)[ _-]?protocol`)

// checkClinical returns a [Skip] if the header says that the object is not a picture of a patient for people to view.
// That holds for every kind of image.
func checkClinical(object *dicomio.Object) error {
	is := func(t tag.Tag, values ...string) bool {
		return slices.Contains(values, strings.ToUpper(object.Text(t)))
	}
	description := strings.Join(object.Texts(tag.ImageType), " ") + " " + object.Text(tag.SeriesDescription)
	switch {
	case is(tag.PresentationIntentType, "FOR PROCESSING"):
		return errRaw
	case is(tag.QualityControlImage, "YES", "BOTH"), is(tag.QualityControlSubject, "YES"):
		return Skip("a quality-control image")
	case doseSheet.MatchString(description):
		return Skip("a dose sheet or screenshot")
	case is(tag.ConversionType, "SD", "DRW"):
		return Skip("a scanned document or drawing")
	}
	return nil
}

// className returns the name of a SOP class for a message, or else its UID.
func className(class string) string {
	info, err := uid.Lookup(class)
	if err != nil {
		return fmt.Sprintf("%.64q", class)
	}
	return info.Name
}

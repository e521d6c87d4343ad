package intake

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"regexp"
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"
	"github.com/suyashkumar/dicom/pkg/uid"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr/graphic"
)

// Skip is the reason why a sound object is not for Akin.
type Skip string

func (s Skip) Error() string { return "not a radiograph: " + string(s) }

func skip(format string, args ...any) error { return Skip(fmt.Sprintf(format, args...)) }

// errUnspecific is the one Skip that a person overrules by handing Akin the file.
const errUnspecific = Skip("a secondary capture whose modality is not CR, DX, MG or RG")

// SOP classes (PS3.4 table B.5-1).
const (
	storage          = "1.2.840.10008.5.1.4.1.1."
	secondaryCapture = storage + "7"
)

var (
	forPresentation = []string{storage + "1", storage + "1.1", storage + "1.2"}
	forProcessing   = []string{storage + "1.1.1", storage + "1.2.1"}
	captures        = []string{secondaryCapture, secondaryCapture + ".2", secondaryCapture + ".3", secondaryCapture + ".4"}

	radiographModalities = []string{"CR", "DX", "MG", "RG"}
	// Modalities are those of the series in which Akin finds work.
	Modalities = slices.Concat(radiographModalities, photographModalities, []string{"SR", "PR", "SEG", "KO"})

	doseSheet = regexp.MustCompile(`(?i)screen ?(save|shot)|dose[ _-]?(report|sheet|info|summary|record|screen|page)|dosis(bericht|protokoll)|(exam|patient)[ _-]?protocol`)
)

const errRaw = Skip("raw detector data (FOR PROCESSING)")

// Screen returns a [Skip] if no object of a SOP class can be for Akin, so that it need not be fetched.
func (r Routing) Screen(class string) error {
	if class == KeyObjectSelection || (!r.Off && (slices.Contains(photographs, class) || graphic.Reads(class))) {
		return nil
	}
	switch {
	case class == "" || slices.Contains(forPresentation, class) || slices.Contains(captures, class):
		return nil
	case slices.Contains(forProcessing, class):
		return errRaw
	}
	return skip("the SOP class is %s", className(class))
}

// Route returns a [Skip] unless the header is that of a radiograph.
func Route(object *dicomio.Object) error {
	class := Name(object.Dataset).SOPClassUID
	if err := cmp.Or(Routing{Off: true}.Screen(class), clerical(object)); err != nil {
		return err
	}
	switch modality := strings.ToUpper(object.Text(tag.Modality)); {
	case object.Frames() > 1:
		return skip("it has %d frames", object.Frames())
	case slices.Contains(forPresentation, class) || slices.Contains(radiographModalities, modality):
		return nil
	case modality == "OT" || modality == "SC" || modality == "":
		return errUnspecific
	}
	return skip("the modality is %.16q", object.Text(tag.Modality))
}

// clerical returns a [Skip] if the header says that the object is no picture of a patient to look at.
func clerical(object *dicomio.Object) error {
	is := func(t tag.Tag, values ...string) bool {
		return slices.Contains(values, strings.ToUpper(object.Text(t)))
	}
	switch {
	case is(tag.PresentationIntentType, "FOR PROCESSING"):
		return errRaw
	case is(tag.QualityControlImage, "YES", "BOTH") || is(tag.QualityControlSubject, "YES"):
		return Skip("a quality-control image")
	case doseSheet.MatchString(strings.Join(object.Texts(tag.ImageType), " ") + " " + object.Text(tag.SeriesDescription)):
		return Skip("a dose sheet or screenshot")
	case is(tag.ConversionType, "SD", "DRW"):
		return Skip("a scanned document or drawing")
	}
	return nil
}

// colourful tells a photograph or a screen from a radiograph saved as RGB, perhaps with coloured annotations.
func colourful(picture image.Image) bool {
	if model := picture.ColorModel(); model == color.GrayModel || model == color.Gray16Model {
		return false
	}
	const grid, tint = 48, 40 << 8
	bounds, coloured := picture.Bounds(), 0
	for i := range grid * grid {
		r, g, b, _ := picture.At(bounds.Min.X+i%grid*bounds.Dx()/grid, bounds.Min.Y+i/grid*bounds.Dy()/grid).RGBA()
		if max(r, g, b)-min(r, g, b) > tint {
			coloured++
		}
	}
	return coloured > grid*grid/5
}

func className(class string) string {
	if info, err := uid.Lookup(class); err == nil {
		return info.Name
	}
	return fmt.Sprintf("%.64q", class)
}

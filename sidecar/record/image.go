package record

import (
	"crypto/sha256"
	"fmt"
	"image"

	"example.com/akin/features/cervigram"
	"example.com/akin/plugin/event"
)

// Image is a decoded file, on its way into the catalogue or into a search. It keeps none of the file's bytes.
type Image struct {
	// Instance has the UIDs. Those of a plain picture are derived from its pixels, as the file stores them.
	event.Instance
	Kind Kind
	// Rows and Columns are the size of the original.
	Rows, Columns int
	// Grey is the working copy of a radiograph.
	Grey *image.Gray
	// Photograph is the working copy of one frame of a cervigram.
	Photograph  *image.RGBA
	Frames      int
	FrameChoice FrameChoice
	Stage       cervigram.Stage
	// Uncorrected is nil unless the working copy was corrected for a shutter, outliers or a stale window. It then has
	// the working copy without that, which older versions of Akin kept, and to which people's work may belong.
	Uncorrected *Image

	// IsPlainPicture tells that the file is not DICOM, and so names no patient or study.
	IsPlainPicture bool
	// Orientation is how a plain picture has been turned. The size and the working copy are those after the turn.
	Orientation Orientation
	Filing      Filing

	Modality  string
	StudyDate string
	// Patient has the issuer that the file states, which is often none.
	Patient Patient
	Header  Header
	Numbers Numbers
	// Attributes has the value of each of the [KeptAttributes], by name.
	Attributes map[string]string

	Derivation Derivation

	// Subject is the encoded data set from which a report takes its patient and study.
	// If it is nil, Unreportable says why.
	Subject      []byte
	Unreportable string
}

// Size returns the size of the original.
func (img *Image) Size() image.Point { return image.Pt(img.Columns, img.Rows) }

// WorkingCopy returns the working copy, whether it is grey or in colour.
func (img *Image) WorkingCopy() image.Image {
	if img.Photograph != nil {
		return img.Photograph
	}
	return img.Grey
}

// PixelDigest is the same for two images exactly when their working copies are.
func (img *Image) PixelDigest() string {
	hash := sha256.New()
	fmt.Fprint(hash, img.WorkingCopy().Bounds())
	if img.Photograph != nil {
		hash.Write(img.Photograph.Pix)
	} else {
		hash.Write(img.Grey.Pix)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

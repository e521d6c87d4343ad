package intake

import (
	"bytes"
	"image"

	"github.com/suyashkumar/dicom/pkg/tag"
	"golang.org/x/image/draw"

	"example.com/akin/dicomio"
	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

// Difference returns the first thing in which two objects differ, such as "patient", or "" if they are one object.
// It allows for what an archive does to an object that it stores: it may compress it, encode it in another transfer
// syntax, add an issuer, and correct the attributes that describe the patient and the study.
func Difference(a, b *dicomio.Object) string {
	nameOfA, nameOfB := Name(a.Dataset), Name(b.Dataset)
	switch {
	case !samePatient(Patient(a.Dataset), Patient(b.Dataset)):
		return "patient"
	case nameOfA.StudyInstanceUID != nameOfB.StudyInstanceUID:
		return "study"
	case nameOfA.SOPClassUID != nameOfB.SOPClassUID:
		return "SOP class"
	case sameContent(a, b):
		return ""
	case !a.Has(tag.PixelData):
		return "content"
	case !sameFrames(a, b):
		return "picture"
	}
	return ""
}

// SameDocument tells whether two files are structured reports with the same content tree. Unlike [Difference], it
// allows for an archive that has given the report to another patient along with its study.
func SameDocument(a, b []byte) bool {
	defer ReserveInflation(a, b)()
	treeOfA, err := encodeContentTree(a)
	if err != nil {
		return false
	}
	treeOfB, err := encodeContentTree(b)
	return err == nil && bytes.Equal(treeOfA, treeOfB)
}

func encodeContentTree(file []byte) ([]byte, error) {
	object, err := dicomio.Parse(file)
	if err != nil {
		return nil, err
	}
	var tree dicomio.Dataset
	tree.Copy(object.Dataset, tag.SOPClassUID, tag.SOPInstanceUID, tag.ContentSequence)
	return dicomio.Encode(tree)
}

func samePatient(a, b record.Patient) bool {
	issuersAgree := a.Issuer == b.Issuer || a.Issuer == "" || b.Issuer == ""
	return a.ID == b.ID && issuersAgree
}

// sameContent tells whether two objects agree in all the attributes that an archive has no reason to change.
func sameContent(a, b *dicomio.Object) bool {
	contentOfA, err := encodeContent(a)
	if err != nil {
		return false
	}
	contentOfB, err := encodeContent(b)
	return err == nil && bytes.Equal(contentOfA, contentOfB)
}

// archivesGroups are the groups of attributes that an archive may correct or add: those of the identification, the
// patient, the study and the visit, the record of its own changes, and padding.
var archivesGroups = map[uint16]bool{0x0008: true, 0x0010: true, 0x0032: true, 0x0038: true, 0x0400: true, 0xFFFC: true}

func encodeContent(object *dicomio.Object) ([]byte, error) {
	var content dicomio.Dataset
	content.Copy(object.Dataset, tag.SOPClassUID, tag.SOPInstanceUID)
	for _, t := range object.Tags() {
		private := t.Group%2 == 1
		groupLength := t.Element == 0
		if !private && !groupLength && !archivesGroups[t.Group] {
			content.Copy(object.Dataset, t)
		}
	}
	return dicomio.Encode(content)
}

// sameFrames tells whether two images show the same in every frame. It is false if either cannot be decoded.
func sameFrames(a, b *dicomio.Object) bool {
	if frameSize(a) != frameSize(b) || a.Frames() != b.Frames() {
		return false
	}
	for frame := range max(1, a.Frames()) {
		frameOfA, frameOfB := comparedFrame(a, frame), comparedFrame(b, frame)
		if frameOfA == nil || frameOfB == nil || !record.SamePicture(frameOfA, frameOfB) {
			return false
		}
	}
	return true
}

func frameSize(object *dicomio.Object) image.Point {
	rows, _ := object.Int(tag.Rows)
	columns, _ := object.Int(tag.Columns)
	return image.Pt(columns, rows)
}

// comparedFrame returns a frame at a fixed size, since each codec reduces an image to a size of its own.
// It returns nil if the frame cannot be decoded.
func comparedFrame(object *dicomio.Object, frame int) image.Image {
	const side = 128
	defer pixelBudget.reserve(frameMemory(object))()
	picture, err := object.Reduced(frame, radiograph.WorkingSide)
	if err != nil {
		return nil
	}
	scaled := image.NewRGBA(image.Rect(0, 0, side, side))
	draw.BiLinear.Scale(scaled, scaled.Rect, picture, picture.Bounds(), draw.Src, nil)
	return scaled
}

package akintest

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"path/filepath"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
)

// Phantom returns a synthetic radiograph of phantom.Kinds[kind] as a CR object with new UIDs.
// Each kind and seed is another patient.
func Phantom(kind, seed int) dicomio.Dataset {
	k := phantom.Kinds[kind]
	options := k.Options()
	options.PatientID = fmt.Sprintf("%s-%d", k.Name, seed)
	options.PatientName = "Synthetic^Phantom"
	options.StudyDate = "20240131"
	return phantom.Wrap(phantom.Draw(k, uint64(seed)), options)
}

// UID returns an object's SOP Instance UID.
func UID(ds dicomio.Dataset) string { return ds.Text(tag.SOPInstanceUID) }

// Encode returns an object as a file.
func Encode(t testing.TB, ds dicomio.Dataset) []byte {
	t.Helper()
	file, err := dicomio.Encode(ds)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// Parse reads a DICOM file, which must be sound.
func Parse(t testing.TB, file []byte) dicomio.Dataset {
	t.Helper()
	object, err := dicomio.Parse(file)
	if err != nil {
		t.Fatal(err)
	}
	return object.Dataset
}

// PNG returns a picture as a file.
func PNG(t testing.TB, img image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.NoCompression}
	if err := encoder.Encode(&file, img); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// PhantomLabels writes so many PNG files of each kind of phantom, and returns the path of their list of labels.
func PhantomLabels(t testing.TB, each int) string {
	t.Helper()
	// The seeds are above those that tests use, so a model is never trained on the image that it is tested with.
	const firstSeed = 1000
	const folds = 3
	dir := t.TempDir()
	list := []string{"file,code,fold"}
	for _, kind := range phantom.Kinds {
		for n := range each {
			name := fmt.Sprintf("images/%s-%d.png", kind.Name, n)
			picture := phantom.Draw(kind, uint64(firstSeed+n))
			testrig.WriteFile(t, dir, name, PNG(t, picture))
			list = append(list, fmt.Sprintf("%s,%s,%d", name, kind.Code, n%folds))
		}
	}
	return testrig.WriteFile(t, dir, "labels.csv", []byte(strings.Join(list, "\n")))
}

// PhantomModel returns the path of a small model, quickly trained on phantoms by the paper's method.
func PhantomModel(t testing.TB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "phantoms.akin")
	Run(t, "train", "--labels", PhantomLabels(t, 3), "--out", path, "--method", "relative-vector")
	return path
}

// CStore pushes an object to Akin's DICOM port, in an association of its own.
func CStore(t testing.TB, address, calling string, ds dicomio.Dataset) error {
	parsed, _ := dicomio.Parse(Encode(t, ds))
	object := &dimse.Object{
		SOPClassUID:    ds.Text(tag.SOPClassUID),
		SOPInstanceUID: UID(ds),
		TransferSyntax: parsed.TransferSyntax,
		Data:           bytes.NewReader(parsed.Body),
	}
	dialer := dimse.Dialer{Address: address, CalledAE: "AKIN", CallingAE: calling}
	proposal := dimse.Proposal{SOPClassUID: object.SOPClassUID, TransferSyntaxes: []string{object.TransferSyntax}}
	association, err := dialer.Dial(t.Context(), proposal)
	if err != nil {
		return err
	}
	defer association.Close()
	return association.Store(t.Context(), object)
}

// ReportedImage returns the UID of the image that a report is about.
func ReportedImage(report dicomio.Dataset) string {
	study := report.Item(tag.CurrentRequestedProcedureEvidenceSequence)
	series := study.Item(tag.ReferencedSeriesSequence)
	return series.Item(tag.ReferencedSOPSequence).Text(tag.ReferencedSOPInstanceUID)
}

// CodeValue returns the value of the first CODE item in a report that has a concept name, or "".
func CodeValue(item dicomio.Dataset, name string) string {
	if item.Item(tag.ConceptNameCodeSequence).Text(tag.CodeValue) == name {
		return item.Item(tag.ConceptCodeSequence).Text(tag.CodeValue)
	}
	for _, child := range item.Items(tag.ContentSequence) {
		if value := CodeValue(child, name); value != "" {
			return value
		}
	}
	return ""
}

package main

import (
	"bytes"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/syntaxes"
	"example.com/akin/internal/testrig"
)

// An image's size and syntax are drawn with these weights.
var (
	sizeWeights = []struct {
		size   image.Point
		weight int
	}{
		{size: image.Pt(512, 512), weight: 14},
		{size: image.Pt(1024, 1280), weight: 5},
		{size: corpus.FullSize, weight: 1},
	}
	syntaxWeights = map[string]int{
		"uncompressed":               5,
		"JPEG lossless, predictor 1": 2,
		"JPEG-LS lossless":           1,
		"JPEG 2000 lossless":         1,
		"JPEG baseline":              1,
	}
)

const imagesPerStudy = 2

// template is a file from which many images are made.
type template struct {
	path   string
	object *dicomio.Object
	// pixelData is the file's last element.
	pixelData []byte
}

// writeTemplates returns a template for each size and syntax, repeated as often as their weights say.
func writeTemplates(t testing.TB) (templates []*template) {
	for _, sized := range sizeWeights {
		source, err := syntaxes.NewSource(sized.size, t.TempDir())
		rig.Check(t, err)
		for _, syntax := range syntaxes.All {
			weight := sized.weight * syntaxWeights[syntax.Name]
			if weight == 0 || (*only != "" && syntax.Name != *only) {
				continue
			}
			path, _, err := source.Encode(syntax)
			rig.Check(t, err)
			templates = append(templates, slices.Repeat([]*template{readTemplate(t, path)}, weight)...)
		}
	}
	return templates
}

func readTemplate(t testing.TB, path string) *template {
	file, err := os.ReadFile(path)
	rig.Check(t, err)
	object, err := dicomio.Parse(file)
	rig.Check(t, err)
	return &template{path: path, object: object, pixelData: file[pixelDataOffset(file):]}
}

// pixelDataOffset returns where the tag (7FE0,0010) first stands in a file.
func pixelDataOffset(file []byte) int { return bytes.Index(file, []byte{0xe0, 0x7f, 0x10, 0x00}) }

// held is an image in Orthanc, by its two addresses.
type held struct{ wadoPath, restPath string }

// image returns the file of image n, and its WADO-RS path. Its window is its own, so no two working copies are the same.
func (tp *template) image(t testing.TB, n int) (file []byte, wadoPath string) {
	study := fmt.Sprint("2.25.1", n/imagesPerStudy)
	series := fmt.Sprint("2.25.2", n)
	instance := fmt.Sprint("2.25.3", n)
	bits, _ := tp.object.Int(tag.BitsStored)
	levels := float64(int(1) << bits)

	var header dicomio.Dataset
	header.Copy(tp.object.Dataset, tp.object.Tags()...)
	header.Delete(tag.PixelData)
	header.Set(tag.PatientID, fmt.Sprint(n/imagesPerStudy))
	header.Set(tag.StudyInstanceUID, study)
	header.Set(tag.SeriesInstanceUID, series)
	header.Set(tag.SOPInstanceUID, instance)
	header.Set(tag.WindowCenter, fmt.Sprintf("%.2f", levels*(0.45+float64(n%100)/1000)))
	header.Set(tag.WindowWidth, fmt.Sprintf("%.2f", levels*(0.9+float64(n/100)/1000)))

	var err error
	if syntax := tp.object.TransferSyntax; syntax == dicomio.ExplicitLittleEndian {
		file, err = dicomio.Encode(header)
	} else {
		file, err = dicomio.EncodeCompressed(header, syntax, []byte("no"))
		file = file[:max(0, pixelDataOffset(file))]
	}
	rig.Check(t, err)
	return append(file, tp.pixelData...), "/dicom-web/studies/" + study + "/series/" + series + "/instances/" + instance
}

// fill stores the images in Orthanc, and returns them with their size in all.
func fill(t testing.TB, pacs *testrig.Orthanc, templates []*template) (images []held, totalBytes int) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range *size {
		file, wadoPath := templates[random.IntN(len(templates))].image(t, n)
		images = append(images, held{wadoPath: wadoPath, restPath: "/instances/" + pacs.Store(file) + "/file"})
		totalBytes += len(file)
	}
	testrig.Run(t, "sync")
	return images, totalBytes
}

package e2e

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"
	"golang.org/x/image/draw"

	"example.com/akin/dicomio"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/ingest/intake"
)

// asHTJ2K compresses an image with OpenJPH, which reads and writes no DICOM.
func asHTJ2K(t *testing.T, img dicomio.Dataset, bits int) []byte {
	rows, _ := img.Int(tag.Rows)
	columns, _ := img.Int(tag.Columns)
	samples := slices.Clone(img.Bytes(tag.PixelData))
	// A PGM file has the most significant byte of a sample first.
	if bits > 8 {
		for i := 0; i < len(samples); i += 2 {
			samples[i], samples[i+1] = samples[i+1], samples[i]
		}
	}
	header := fmt.Appendf(nil, "P5\n%d %d\n%d\n", columns, rows, 1<<bits-1)
	pgm := testrig.WriteFile(t, t.TempDir(), "in.pgm", append(header, samples...))
	testrig.Run(t, "ojph_compress", "-reversible", "true", "-i", pgm, "-o", pgm+".j2c")
	stream, err := os.ReadFile(pgm + ".j2c")
	must(t, err)
	file, err := dicomio.EncodeCompressed(img, dicomio.HTJ2KLossless, stream)
	must(t, err)
	return file
}

func TestOneRadiographInEveryLosslessSyntaxIsTheSameCase(t *testing.T) {
	t.Parallel()
	encoders := [][]string{
		{"dcmconv", "+ti"}, {"dcmconv", "+tb"}, {"dcmconv", "+td"}, {"dcmcrle"},
		{"dcmcjpeg", "+e1"}, {"dcmcjpeg", "+el"}, {"dcmcjpls"}, {"gdcmconv", "--j2k"},
	}
	model, others := realImages(t)
	dir, stored := t.TempDir(), t.TempDir()
	for _, img := range others {
		testrig.WriteFile(t, stored, akintest.UID(img), akintest.Encode(t, img))
	}
	// The image is enlarged, so that JPEG 2000 is decoded at half its size and the others in full.
	small, err := intake.Load(testrig.Data(t, "irma", "images", "3145.png"))
	must(t, err)
	large := image.NewGray(image.Rectangle{Max: small.Grey.Rect.Max.Mul(5).Div(2)})
	draw.BiLinear.Scale(large, large.Rect, small.Grey, small.Grey.Rect, draw.Src, nil)
	original := phantom.Wrap(large, phantom.Options{})
	testrig.WriteFile(t, stored, "original", akintest.Encode(t, original))

	for _, bits := range []int{8, 12, 16} {
		for _, inverted := range []bool{false, true} {
			img := phantom.Wrap(large, phantom.Options{BitsStored: bits, Monochrome1: inverted})
			source := testrig.WriteFile(t, dir, fmt.Sprint(bits, "-", inverted), akintest.Encode(t, img))
			for _, encoder := range encoders {
				target := source + "-" + strings.Join(encoder, "")
				args := append(slices.Clone(encoder[1:]), source, target)
				testrig.Run(t, encoder[0], args...)
			}
			must(t, os.WriteFile(source+"-htj2k", asHTJ2K(t, img, bits), 0o600))
		}
	}
	a := akintest.Serve(t, "")
	a.Run("import", stored)
	rows := readCSV(t, akintest.Run(t, "annotate", "--model", model, "--format", "csv", dir))[1:]
	if len(rows) != 6*(len(encoders)+2) || !strings.Contains(rows[0][1], "-500-") {
		t.Fatalf("%d files, the first of them %q", len(rows), rows[0])
	}
	wantCode := rows[0][1]
	for _, row := range rows {
		file, code := row[0], row[1]
		found := akintest.RunJSON[api.Results](a, "search", file, "-k", "2").Results
		nearest, next := found[0], found[1]
		if code != wantCode || nearest.SOPInstanceUID != akintest.UID(original) || nearest.Distance > next.Distance/2 {
			name := filepath.Base(file)
			t.Errorf("%s: %s, want %s; nearest at %.3f and %.3f", name, code, wantCode, nearest.Distance, next.Distance)
		}
	}
}

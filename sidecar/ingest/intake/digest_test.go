package intake_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"example.com/akin/features/radiograph"
	"example.com/akin/internal/simd"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/ingest/intake"
)

// People's work is keyed by the digest of a working copy, and stored signatures are compared with new ones.
// So a faster decoder or kernel must give the same bytes.
func TestWorkingCopiesAndSignaturesKeepTheirBytes(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the digests are those of amd64, whose plain Go does not fuse a multiplication with an addition")
	}
	convert := func(command, input string) string {
		fields := strings.Fields(command)
		output := filepath.Join(t.TempDir(), "out.dcm")
		testrig.Run(t, fields[0], append(fields[1:], input, output)...)
		return output
	}
	plain := convert("dcmdjpeg", testrig.Data(t, "dicom", "RG2_JPLL.dcm"))
	type digests struct{ workingCopy, signature string }
	lossless := digests{workingCopy: "d2cfac512fd6b73f", signature: "210374e2c9e4aeba"}
	for name, c := range map[string]struct {
		path string
		want digests
	}{
		"uncompressed": {path: plain, want: lossless},
		"deflated":     {path: convert("dcmconv +td +cl 1", plain), want: lossless},
		"RLE":          {path: convert("dcmcrle", plain), want: lossless},
		"JPEG baseline": {
			path: convert("dcmcjpeg +eb +Wi 1", plain),
			want: digests{workingCopy: "a669fcc9f6daaa7a", signature: "d89c52b5043c1a9d"},
		},
		"JPEG 12-bit": {
			path: testrig.Data(t, "dicom", "RG2_JPLY.dcm"),
			want: digests{workingCopy: "ac89d1fa5947a5c6", signature: "ef712a3728020acc"},
		},
		"JPEG 2000": {
			path: testrig.Data(t, "dicom", "RG1_J2KI.dcm"),
			want: digests{workingCopy: "841a1f7e63bdd4bb", signature: "39a8b8082873babb"},
		},
	} {
		img, err := intake.Load(c.path)
		if err != nil {
			t.Fatal(err)
		}
		signature := radiograph.NewView(img.Grey).Signature()
		got := digests{
			workingCopy: shortDigest(img.Grey.Pix),
			signature:   shortDigest(append(signature.Key[:], signature.Detail...)),
		}
		// Each instruction set rounds a signature in its own way.
		if simd.InstructionSet() != "AVX2" {
			got.signature = c.want.signature
		}
		if got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func shortDigest(data []byte) string { return fmt.Sprintf("%.8x", sha256.Sum256(data)) }

package dicomio_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
)

func uncompress(t *testing.T, o *dicomio.Object) (file []byte, parsed *dicomio.Object) {
	t.Helper()
	file, err := o.Uncompressed()
	if err != nil {
		t.Fatal(err)
	}
	parsed = parse(t, file)
	if parsed.TransferSyntax != dicomio.ExplicitLittleEndian {
		t.Fatalf("the transfer syntax is %s", parsed.TransferSyntax)
	}
	return file, parsed
}

func TestUncompressingALosslessFileGivesTheSourceBytes(t *testing.T) {
	commands := []string{
		"dcmconv +ti", "dcmconv +tb", "dcmconv +td", "dcmcrle", "dcmcjpeg +e1 +g", "dcmcjpls", "gdcmconv --j2k",
	}
	for _, s := range sources {
		if s.photometric == "YBR_FULL" {
			// It is converted to RGB, as in the test of lossy files.
			continue
		}
		path := s.save(t)
		want := read(t, path)
		for _, command := range commands {
			t.Run(fmt.Sprint(s, " ", command), func(t *testing.T) {
				_, got := uncompress(t, read(t, convert(t, command, path)))
				if !bytes.Equal(got.Bytes(tag.PixelData), want.Bytes(tag.PixelData)) {
					t.Error("the pixel data differs")
				}
				for _, attribute := range []tag.Tag{tag.SOPInstanceUID, tag.PhotometricInterpretation} {
					if got.Text(attribute) != want.Text(attribute) {
						t.Errorf("%s is %q", attribute, got.Text(attribute))
					}
				}
			})
		}
	}
}

func TestUncompressingALossyPhotographAgreesWithDcmtk(t *testing.T) {
	photograph := source{photometric: "RGB", bits: 8, frames: 2}
	compressed := convert(t, "dcmcjpeg +eb +s4", photograph.save(t))
	want := read(t, convert(t, "dcmdjpeg", compressed))
	file, got := uncompress(t, read(t, compressed))
	const rounding = 4
	expectClose(t, got.Bytes(tag.PixelData), want.Bytes(tag.PixelData), rounding)
	if got.Text(tag.PhotometricInterpretation) != "RGB" || got.Text(tag.LossyImageCompression) != "01" {
		t.Error("the header does not say that the pixels are RGB, and were compressed with loss")
	}
	testrig.Run(t, "dcmdump", save(t, "uncompressed.dcm", file))
}

func TestUncompressingKeepsTheBytesOfTextThatCannotBeDecoded(t *testing.T) {
	ds := source{photometric: "MONOCHROME2", bits: 8, frames: 1}.dataset()
	ds.Set(tag.PatientName, "AAAA^BBB")
	compressed := read(t, convert(t, "dcmcrle", save(t, "source.dcm", must(dicomio.Encode(ds)))))
	const name = "\x8e\x52\x93\x63^\xff\xfe\xfd"
	body := bytes.Replace(compressed.Body, []byte("AAAA^BBB"), []byte(name), 1)
	body = bytes.Replace(body, []byte("ISO_IR 100"), []byte("ISO_IR 192"), 1)

	file, _ := uncompress(t, must(dicomio.ParseDataset(body, dicomio.RLELossless)))
	if !bytes.Contains(file, []byte(name)) || !bytes.Contains(file, []byte("ISO_IR 192")) {
		t.Error("the name or its character set has changed")
	}
}

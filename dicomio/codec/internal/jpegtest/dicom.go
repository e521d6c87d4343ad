package jpegtest

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/akin/dicomio/codec"
	"example.com/akin/internal/testrig"
)

// File is the path of a DICOM file. Only dcmtk reads and writes it, so that the
// decoders are tested apart from Akin's own reader.
type File string

const dumpFormat = `(0008,0016) UI =SecondaryCaptureImageStorage
(0008,0018) UI [2.25.1]
(0028,0002) US %d
(0028,0004) CS [%s]
(0028,0006) US 0
(0028,0010) US %d
(0028,0011) US %d
(0028,0100) US %d
(0028,0101) US %d
(0028,0102) US %d
(0028,0103) US 0
(7fe0,0010) OW =%s
`

func bytesPerSample(precision int) int { return (precision + 7) / 8 }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Save writes a frame as an uncompressed file.
func Save(t testing.TB, f *codec.Frame) File {
	t.Helper()
	size := bytesPerSample(f.Precision)
	photometric := "MONOCHROME2"
	if f.Components == 3 {
		photometric = "RGB"
	}
	var raw []byte
	for _, v := range f.Samples {
		raw = append(raw, []byte{byte(v), byte(v >> 8)}[:size]...)
	}
	path := filepath.Join(t.TempDir(), "image")
	padding := make([]byte, len(raw)%2)
	must(t, os.WriteFile(path+".raw", append(raw, padding...), 0o600))
	dump := fmt.Appendf(nil, dumpFormat,
		f.Components, photometric, f.Height, f.Width, 8*size, f.Precision, f.Precision-1, path+".raw")
	must(t, os.WriteFile(path+".txt", dump, 0o600))
	testrig.Run(t, "dump2dcm", "+te", path+".txt", path)
	return File(path)
}

// Convert runs a command, such as "dcmcjpeg +el", that takes an input and an output file.
func (f File) Convert(t testing.TB, command string) File {
	t.Helper()
	words := strings.Fields(command)
	out := filepath.Join(t.TempDir(), "converted")
	testrig.Run(t, words[0], append(words[1:], string(f), out)...)
	return File(out)
}

// pixelData joins the parts of the pixel data from part first on.
func (f File) pixelData(t testing.TB, first int) []byte {
	t.Helper()
	dir := t.TempDir()
	testrig.Run(t, "dcmdump", "+W", dir, string(f))
	var data []byte
	for i := first; ; i++ {
		part, err := os.ReadFile(filepath.Join(dir, fmt.Sprintf("%s.%d.raw", filepath.Base(string(f)), i)))
		if err != nil && i > first {
			return data
		}
		must(t, err)
		data = append(data, part...)
	}
}

// Stream returns a compressed file's fragments, joined. They start with its first frame.
func (f File) Stream(t testing.TB) []byte {
	t.Helper()
	return f.pixelData(t, 1)
}

// Frame returns the first frame of an uncompressed file that has the shape of like.
func (f File) Frame(t testing.TB, like *codec.Frame) *codec.Frame {
	t.Helper()
	raw := f.pixelData(t, 0)
	frame := *like
	frame.Samples = make([]uint16, len(like.Samples))
	for i := range frame.Samples {
		if bytesPerSample(like.Precision) == 1 {
			frame.Samples[i] = uint16(raw[i])
		} else {
			frame.Samples[i] = binary.LittleEndian.Uint16(raw[2*i:]) & (1<<like.Precision - 1)
		}
	}
	return &frame
}

// Public returns one of the public test files.
func Public(t testing.TB, name string) File {
	t.Helper()
	return File(testrig.Data(t, "dicom", name+".dcm"))
}

// Package syntaxes writes one real radiograph in every transfer syntax, with dcmtk, OpenJPEG and OpenJPH.
package syntaxes

import (
	"encoding/binary"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"
	"golang.org/x/image/draw"

	"example.com/akin/dicomio"
)

// Syntax says how to make a file in one transfer syntax.
type Syntax struct {
	Name    string
	encoder string // a command, in which IN and OUT stand for files
	// wrapAs is set if the encoder turns a PGM image into a bare codestream.
	// It is the transfer syntax in which that is then wrapped as DICOM.
	wrapAs string
	Lossy  bool
}

// All lists the syntaxes.
var All = []Syntax{
	{Name: "uncompressed", encoder: "dcmconv IN OUT"},
	{Name: "deflated", encoder: "dcmconv +td IN OUT"},
	{Name: "RLE", encoder: "dcmcrle IN OUT"},
	{Name: "JPEG baseline", encoder: "dcmcjpeg +eb +Wi 1 IN OUT", Lossy: true},
	{Name: "JPEG 12-bit", encoder: "dcmcjpeg +ee IN OUT", Lossy: true},
	{Name: "JPEG lossless, predictor 1", encoder: "dcmcjpeg +e1 IN OUT"},
	{Name: "JPEG lossless, predictor 6", encoder: "dcmcjpeg +el IN OUT"},
	{Name: "JPEG-LS lossless", encoder: "dcmcjpls +pc IN OUT"},
	{Name: "JPEG-LS near-lossless", encoder: "dcmcjpls +en IN OUT", Lossy: true},
	{Name: "JPEG 2000 lossless", encoder: "opj_compress -i IN -o OUT", wrapAs: dicomio.JPEG2000Lossless},
	{Name: "JPEG 2000 lossy", encoder: "opj_compress -I -r 10 -i IN -o OUT", wrapAs: dicomio.JPEG2000, Lossy: true},
	{Name: "HTJ2K lossless", encoder: "ojph_compress -reversible true -i IN -o OUT", wrapAs: dicomio.HTJ2KLossless},
	{Name: "HTJ2K lossy", encoder: "ojph_compress -qstep 0.004 -i IN -o OUT", wrapAs: dicomio.HTJ2K, Lossy: true},
}

// Top is the brightest grey level of the source, which has 12 bits.
const Top = 1<<12 - 1

// Source is the image that every syntax encodes.
type Source struct {
	dir        string
	Size       image.Point
	dataset    dicomio.Dataset
	DICOM, pgm string // paths
}

// NewSource scales a real radiograph to size, at 12 bits, and writes it into dir. Scaling smooths it,
// which would make it too easy for every decoder, so noise like a detector's is added.
func NewSource(size image.Point, dir string) (*Source, error) {
	const noise = 10 // levels, as a standard deviation
	o, err := dicomio.ReadFile(filepath.Join(os.Getenv("AKIN_TESTDATA"), "dicom", "RG1_J2KI.dcm"))
	if err != nil {
		return nil, fmt.Errorf("%w; set AKIN_TESTDATA to the folder that holds it", err)
	}
	shown, err := o.Display(0, 0)
	if err != nil {
		return nil, err
	}
	scaled := image.NewGray16(image.Rectangle{Max: size})
	draw.ApproxBiLinear.Scale(scaled, scaled.Rect, shown, shown.Bounds(), draw.Src, nil)

	random := rand.New(rand.NewPCG(1, 1))
	var samples []uint16
	var pixels []byte
	for p := scaled.Pix; len(p) > 0; p = p[2:] {
		level := float64(binary.BigEndian.Uint16(p) >> 4) // from 16 bits to 12
		noisy := level + noise*random.NormFloat64()
		sample := uint16(min(max(noisy, 0), Top))
		samples = append(samples, sample)
		pixels = binary.LittleEndian.AppendUint16(pixels, sample)
	}

	s := &Source{dir: dir, Size: size, DICOM: filepath.Join(dir, "source.dcm"), pgm: filepath.Join(dir, "source.pgm")}
	s.dataset = o.Dataset
	for t, value := range map[tag.Tag]any{
		tag.Rows:                      size.Y,
		tag.Columns:                   size.X,
		tag.BitsStored:                12,
		tag.HighBit:                   11,
		tag.PixelData:                 pixels,
		tag.PhotometricInterpretation: "MONOCHROME2",
		tag.WindowCenter:              2048,
		tag.WindowWidth:               4096,
	} {
		s.dataset.Set(t, value)
	}
	file, err := dicomio.Encode(s.dataset)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := os.WriteFile(s.DICOM, file, 0o600); err != nil {
		return nil, err
	}
	return s, WritePGM(s.pgm, size, samples)
}

// WritePGM writes samples from 0 to [Top].
func WritePGM(path string, size image.Point, samples []uint16) error {
	header := fmt.Appendf(nil, "P5\n%d %d\n%d\n", size.X, size.Y, Top)
	pgm, err := binary.Append(header, binary.BigEndian, samples)
	if err != nil {
		return err
	}
	return os.WriteFile(path, pgm, 0o600)
}

// Encode writes the source in a syntax. It returns the paths of the DICOM file and of its bare codestream, if any.
func (src *Source) Encode(s Syntax) (file, codestream string, err error) {
	file = filepath.Join(src.dir, s.Name+".dcm")
	if s.wrapAs == "" {
		_, err = Execute(s.encoder, src.DICOM, file)
		return file, "", err
	}
	codestream = filepath.Join(src.dir, s.Name+".j2c")
	if _, err = Execute(s.encoder, src.pgm, codestream); err != nil {
		return "", "", err
	}
	data, err := os.ReadFile(codestream)
	if err != nil {
		return "", "", err
	}
	data, err = dicomio.EncodeCompressed(src.dataset, s.wrapAs, data)
	if err != nil {
		return "", "", err
	}
	return file, codestream, os.WriteFile(file, data, 0o600)
}

// Execute runs a command on one thread, with files for IN and OUT, and returns its CPU time.
func Execute(command, in, out string) (time.Duration, error) {
	args := strings.Fields(command)
	for i, arg := range args {
		args[i] = strings.NewReplacer("IN", in, "OUT", out).Replace(arg)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = append(cmd.Environ(), "OPJ_NUM_THREADS=0")
	printed, err := cmd.CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", command, err, printed)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}

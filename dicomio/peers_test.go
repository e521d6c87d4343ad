package dicomio_test

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/codec"
	"example.com/akin/internal/testrig"
)

// convert runs a command that takes an input and an output file, and returns the output.
func convert(t *testing.T, command, input string) string {
	t.Helper()
	fields := strings.Fields(command)
	output := filepath.Join(t.TempDir(), "out.dcm")
	testrig.Run(t, fields[0], append(fields[1:], input, output)...)
	return output
}

func read(t *testing.T, path string) *dicomio.Object {
	t.Helper()
	return parse(t, must(os.ReadFile(path)))
}

func expectClose[T uint8 | float64](t *testing.T, got, want []T, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || len(got) == 0 {
		t.Fatalf("got %d samples, want %d", len(got), len(want))
	}
	worst := 0.0
	for i := range got {
		worst = max(worst, math.Abs(float64(got[i])-float64(want[i])))
	}
	if worst > tolerance {
		t.Errorf("a sample differs by %v, want at most %v", worst, tolerance)
	}
}

func samples(t *testing.T, o *dicomio.Object, frame int) []float64 {
	t.Helper()
	values, err := o.Samples(frame)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

const sourceColumns, sourceRows = 67, 46

// source is an image of odd width: a noisy ramp over the whole range, with a flat band.
type source struct {
	photometric  string
	bits, frames int
	signed       bool
}

func (s source) String() string {
	return fmt.Sprintf("%s %d bits signed=%t ×%d", s.photometric, s.bits, s.signed, s.frames)
}

func (s source) dataset() dicomio.Dataset {
	size := (s.bits + 7) / 8
	channels := 1
	header := attributes{
		tag.Rows: sourceRows, tag.BitsStored: s.bits, tag.HighBit: s.bits - 1,
		tag.NumberOfFrames: s.frames, tag.PhotometricInterpretation: s.photometric,
		tag.SOPClassUID: "1.2.840.10008.5.1.4.1.1.3.1", // multi-frame ultrasound allows them all
	}
	if !strings.HasPrefix(s.photometric, "MONO") {
		header = with(header, colour(s.photometric))
		channels = 3
	}
	offset := 0
	if s.signed {
		header[tag.PixelRepresentation] = 1
		offset = 1 << (s.bits - 1)
	}
	random := rand.New(rand.NewPCG(1, 2))
	top := float64(int(1)<<s.bits - 1)
	var data []byte
	for i := range s.frames * sourceRows * sourceColumns * channels {
		x, y := i/channels%sourceColumns, i/channels/sourceColumns
		level := float64(x)/sourceColumns*1.2 - 0.1*float64(i%channels+1)
		if y%sourceRows > 8 {
			level += random.NormFloat64() / 50
		}
		value := int(min(max(level, 0), 1)*top) - offset
		data = append(data, words(uint16(value))[:size]...)
	}
	return datasetWith(identity, oneRow(sourceColumns, 8*size), header, attributes{tag.PixelData: data})
}

// save writes the source to a file, and returns its path.
func (s source) save(t *testing.T) string {
	t.Helper()
	return save(t, "source.dcm", must(dicomio.Encode(s.dataset())))
}

var sources = []source{
	{photometric: "MONOCHROME2", bits: 8, frames: 3},
	{photometric: "MONOCHROME1", bits: 12, frames: 1},
	{photometric: "MONOCHROME2", bits: 16, frames: 2},
	{photometric: "MONOCHROME2", bits: 12, frames: 1, signed: true},
	{photometric: "MONOCHROME2", bits: 16, frames: 1, signed: true},
	{photometric: "RGB", bits: 8, frames: 2},
	{photometric: "YBR_FULL", bits: 8, frames: 1},
}

var losslessCommands = []string{
	"dcmconv +ti", "dcmconv +tb", "dcmconv +td", "dcmconv -F +ti", "dcmconv -F +tb +g", "dcmconv +te -e +p 512 16",
	"dcmcrle", "dcmcrle -ot +fs 1",
	"dcmcjpeg +e1", "dcmcjpeg +e1 +fs 1", "dcmcjpeg +e1 +fs 1 -ot",
	"dcmcjpeg +el +sv 2", "dcmcjpeg +el +sv 3", "dcmcjpeg +el +sv 4",
	"dcmcjpeg +el +sv 5", "dcmcjpeg +el +sv 6", "dcmcjpeg +el +sv 7",
	"dcmcjpls", "dcmcjpls +in", "dcmcjpls +is", "dcmcjpls +fs 1 -ot +pz", "dcmcjpls +t1 4 +t2 9 +t3 30 +rs 32",
	"gdcmconv --raw --implicit", "gdcmconv --deflated", "gdcmconv --rle", "gdcmconv --jpeg", "gdcmconv --jpegls",
	"gdcmconv --j2k", "gdcmconv --j2k -t 32,32 -n 3",
}

func TestLosslessFilesOfOtherProgramsGiveTheSourcePixels(t *testing.T) {
	for _, s := range sources {
		path := s.save(t)
		want := read(t, path)
		for _, command := range losslessCommands {
			t.Run(fmt.Sprint(s, " ", command), func(t *testing.T) {
				got := read(t, convert(t, command, path))
				for frame := range s.frames {
					expectClose(t, samples(t, got, frame), samples(t, want, frame), 0)
				}
			})
		}
	}
}

// reference decodes a lossy file with another program, and tells how far a sample may differ.
func reference(t *testing.T, path string) (values []float64, tolerance float64) {
	t.Helper()
	o := read(t, path)
	command := "gdcmconv --raw"
	switch o.TransferSyntax {
	case dicomio.JPEGLSNearLossless:
		command = "dcmdjpls"
	case dicomio.JPEG2000:
		tolerance = 1
	case dicomio.HTJ2K: // this GDCM cannot decode it, and the only such file is 8-bit RGB
		output := filepath.Join(t.TempDir(), "out.ppm")
		testrig.Run(t, "ojph_expand", "-i", save(t, "in.j2c", must(o.Stream(0))), "-o", output)
		ppm := must(os.ReadFile(output))
		for _, b := range bytes.SplitN(ppm, []byte("\n255\n"), 2)[1] {
			values = append(values, float64(b))
		}
		return values, 1
	default:
		command = "dcmdjpeg"
		tolerance = 1
		if n, _ := o.Int(tag.SamplesPerPixel); n == 3 {
			tolerance = 3 // each of luma and chroma may be out by one
		}
		if filepath.Base(path) == "SC_rgb_jpeg.dcm" { // implicit VR, which dcmtk refuses here
			command = "gdcmconv --raw"
		}
	}
	return samples(t, read(t, convert(t, command, path)), 0), tolerance
}

func TestLossyPublicFilesMatchAReferenceSampleBySample(t *testing.T) {
	for _, row := range publicFiles(t) {
		if row["lossless"] == "0" {
			t.Run(row["file"], func(t *testing.T) {
				path := testrig.Data(t, "dicom", row["file"])
				want, tolerance := reference(t, path)
				expectClose(t, samples(t, read(t, path), 0), want, tolerance)
			})
		}
	}
}

func TestLossyFilesOfOtherProgramsMatchTheirDecoders(t *testing.T) {
	grey8 := sources[0]
	grey12 := sources[1]
	grey16 := sources[2]
	rgb := sources[5]
	for s, commands := range map[source][]string{
		grey8:  {"dcmcjpeg +eb", "dcmcjpeg +eb +q 30 -ho +fs 1 -ot", "dcmcjpeg +ep", "dcmcjpls +en"},
		grey12: {"dcmcjpeg +ee", "dcmcjpeg +eb", "dcmcjpls +en +md 9"},
		grey16: {"gdcmconv --j2k --lossy --irreversible -r 8"},
		rgb: {
			"dcmcjpeg +eb", "dcmcjpeg +eb +cr", "dcmcjpeg +eb +s4", "dcmcjpeg +eb +n2", "dcmcjpeg +eb +np", "dcmcjpeg +ee +bt",
			"dcmcjpls +en +is", "gdcmconv --j2k --lossy --irreversible -r 8",
		},
	} {
		for _, command := range commands {
			t.Run(fmt.Sprint(s, " ", command), func(t *testing.T) {
				path := convert(t, command, s.save(t))
				want, tolerance := reference(t, path)
				expectClose(t, samples(t, read(t, path), 0), want, tolerance)
			})
		}
	}
}

// streamOf returns what a command makes of the first frame of a source.
func streamOf(t *testing.T, s source, command string) []byte {
	t.Helper()
	compressed := read(t, convert(t, command, s.save(t)))
	return must(compressed.Stream(0))
}

// wrap puts compressed fragments in an object with the header of a source, changed by the given attributes.
func wrap(t *testing.T, s source, header attributes, syntax string, fragments ...[]byte) *dicomio.Object {
	t.Helper()
	ds := s.dataset()
	changes := datasetWith(header)
	ds.Copy(changes, changes.Tags()...)
	return parse(t, must(dicomio.EncodeCompressed(ds, syntax, fragments...)))
}

func TestCodestreamsOfOpenJPEGAndOpenJPHGiveTheSourcePixels(t *testing.T) {
	s := sources[1]
	native := parse(t, must(dicomio.Encode(s.dataset())))
	want := samples(t, native, 0)
	pgm := fmt.Appendf(nil, "P5\n%d %d\n4095\n", sourceColumns, sourceRows)
	for _, v := range want {
		pgm = append(pgm, byte(int(v)>>8), byte(int(v)))
	}
	for command, name := range map[string]string{
		"opj_compress -n 4": "out.jp2",
		"opj_compress -n 3 -t 32,32 -p CPRL -r 20,5,1 -M 63 -SOP -EPH": "out.j2k",
		"opj_compress -n 4 -d 5,3 -c [16,16] -p RPCL":                  "out.j2k",
		"ojph_compress -reversible true -num_decomps 3":                "out.j2c",
	} {
		fields := strings.Fields(command)
		output := filepath.Join(t.TempDir(), name)
		testrig.Run(t, fields[0], append(fields[1:], "-i", save(t, "in.pgm", pgm), "-o", output)...)
		stream := must(os.ReadFile(output))
		// The precision that these encoders declare outweighs Bits Stored.
		o := wrap(t, s, attributes{tag.BitsStored: 10}, dicomio.JPEG2000Lossless, stream[:100], stream[100:])
		expectClose(t, samples(t, o, 0), want, 0)
		img, err := o.Display(0, 16)
		if err != nil || img.Bounds().Dx() < 16 || img.Bounds().Dx() > 17 {
			t.Errorf("%s: no image of a quarter of the size: %v", command, err)
		}
	}
}

func TestTheStreamOutweighsAHeaderThatContradictsIt(t *testing.T) {
	grey := sources[1]
	rgb := source{photometric: "RGB", bits: 8, frames: 1}
	calledGrey := attributes{tag.SamplesPerPixel: 1, tag.PhotometricInterpretation: "MONOCHROME2"}
	for fault, c := range map[string]struct {
		source
		command string
		header  attributes
	}{
		"YCbCr called RGB":       {rgb, "dcmcjpeg +eb", colour("RGB")},
		"RGB called YCbCr":       {rgb, "dcmcjpeg +eb +cr", colour("YBR_FULL_422")},
		"colour called grey":     {rgb, "dcmcjpeg +eb", calledGrey},
		"called planar":          {rgb, "dcmcjpls", attributes{tag.PlanarConfiguration: 1}},
		"12 bits called 8":       {grey, "gdcmconv --j2k", attributes{tag.BitsAllocated: 8, tag.BitsStored: 8}},
		"rows and columns mixed": {grey, "dcmcjpeg", attributes{tag.Rows: sourceColumns, tag.Columns: sourceRows}},
	} {
		t.Run(fault, func(t *testing.T) {
			honest := read(t, convert(t, c.command, c.save(t)))
			// The transfer syntax is wrong too.
			o := wrap(t, c.source, c.header, dicomio.RLELossless, must(honest.Stream(0)))
			expectClose(t, samples(t, o, 0), samples(t, honest, 0), 0)
		})
	}
}

func TestCellsWiderThanAnyStreamAreShown(t *testing.T) {
	s := sources[0]
	stream := streamOf(t, s, "dcmcjpeg")
	wide := attributes{tag.BitsAllocated: 32, tag.BitsStored: 32, tag.PixelRepresentation: 1, tag.NumberOfFrames: 1}
	got := must(wrap(t, s, wide, dicomio.JPEGLosslessSV1, stream).Display(0, 0))
	want := must(parse(t, must(dicomio.Encode(s.dataset()))).Display(0, 0))
	expectClose(t, got.(*image.Gray).Pix, want.(*image.Gray).Pix, 0)
}

func TestAStreamThatIsCutOrOfAnotherSizeIsBroken(t *testing.T) {
	for _, command := range []string{"dcmcrle", "dcmcjpeg", "dcmcjpeg +eb", "dcmcjpeg +ee", "dcmcjpls", "gdcmconv --j2k"} {
		s := sources[1]
		stream := streamOf(t, s, command)
		doubled := attributes{tag.Rows: 2 * sourceRows, tag.Columns: 2 * sourceColumns}
		for fault, o := range map[string]*dicomio.Object{
			"cut":           wrap(t, s, nil, dicomio.RLELossless, stream[:len(stream)*9/10]),
			"half the size": wrap(t, s, doubled, dicomio.RLELossless, stream),
			"too small":     wrap(t, s, attributes{tag.Rows: 2 * sourceRows}, dicomio.RLELossless, stream),
		} {
			for _, minSide := range []int{0, 8} {
				if _, err := o.Display(0, minSide); !is[codec.FormatError](err) {
					t.Errorf("%s, %s, minSide %d: got %v", command, fault, minSide, err)
				}
			}
		}
	}
}

func TestHighBitMeansTheSameOnceCompressed(t *testing.T) {
	for fault, c := range map[string]struct {
		signed int
		cells  []uint16
		want   []float64
	}{
		"values at the top":        {0, []uint16{0x0010, 0x1230, 0xFFF0, 0}, []float64{1, 0x123, 0xFFF, 0}},
		"signed values at the top": {1, []uint16{0x0010, 0x1230, 0xFFF0, 0}, []float64{1, 0x123, -1, 0}},
		"only signs at the top":    {1, []uint16{0x0011, 0x07FF, 0xFFF1, 0}, []float64{0x11, 0x7FF, -15, 0}},
	} {
		t.Run(fault, func(t *testing.T) {
			header := attributes{
				tag.BitsStored:          12,
				tag.HighBit:             15,
				tag.PixelRepresentation: c.signed,
				tag.PixelData:           words(c.cells...),
			}
			path := save(t, "source.dcm", fileWith(oneRow(4, 16), header))
			expectClose(t, samples(t, read(t, path), 0), c.want, 0)
			for _, command := range []string{"dcmcrle", "dcmcjpeg +e1"} {
				expectClose(t, samples(t, read(t, convert(t, command, path)), 0), c.want, 0)
			}
		})
	}
}

func TestLossyOvershootStaysWhite(t *testing.T) {
	s := sources[1]
	fewerBits := attributes{tag.BitsStored: 10, tag.PhotometricInterpretation: "MONOCHROME2"}
	o := wrap(t, s, fewerBits, dicomio.JPEGExtended, streamOf(t, s, "dcmcjpeg +ee"))
	row := must(o.Display(0, 0)).(*image.Gray).Pix[:sourceColumns]
	bright := row[sourceColumns/2:]
	if bytes.Count(bright, []byte{255}) != len(bright) {
		t.Errorf("values above the stored bits wrapped around: %v", row)
	}
}

func TestAReducedImageHasNoArtefactsOfItsOwn(t *testing.T) {
	// GDCM declares 16 bits for 12, so the wavelet's overshoot at an edge fits the stream.
	stepRow := slices.Concat(make([]uint16, 31), slices.Repeat([]uint16{4095}, 33))
	step := attributes{tag.Rows: 64, tag.BitsStored: 12, tag.HighBit: 11}
	step[tag.PixelData] = words(slices.Repeat(stepRow, 64)...)
	native := fileWith(oneRow(64, 16), step)
	o := read(t, convert(t, "gdcmconv --j2k", save(t, "step.dcm", native)))
	row := must(o.Display(0, 32)).(*image.Gray).Pix[:32]
	if !slices.IsSorted(row) || row[31] != 255 {
		t.Errorf("the overshoot wrapped around: %v", row)
	}
	for fault, header := range map[string]attributes{
		"signed values in an unsigned stream": {tag.PixelRepresentation: 1},
		"padding and no window":               {tag.PixelPaddingValue: 0},
		"padding and a window that is no use": {tag.PixelPaddingValue: 0, tag.WindowCenter: 30000, tag.WindowWidth: 100},
	} {
		o := wrap(t, sources[1], header, dicomio.JPEG2000Lossless, streamOf(t, sources[1], "gdcmconv --j2k"))
		if got := must(o.Display(0, 16)).Bounds().Dx(); got != sourceColumns {
			t.Errorf("%s: reduced to %d columns", fault, got)
		}
	}
}

func TestDisplayAgreesWithDcmtk(t *testing.T) {
	for file, voi := range map[string]string{
		"MR_small.dcm":        "+Wi 1",
		"CT_small.dcm":        "+Wm",
		"mlut_18.dcm":         "+Wm",
		"vlut_04.dcm":         "+Wl 1",
		"JLSL_16_15_1_1F.dcm": "+Wm",
	} {
		t.Run(file, func(t *testing.T) {
			path := testrig.Data(t, "dicom", file)
			got := must(read(t, path).Display(0, 0)).(*image.Gray).Pix
			pgm := must(os.ReadFile(convert(t, "dcml2pnm +op "+voi, path)))
			expectClose(t, got, pgm[len(pgm)-len(got):], 1)
		})
	}
}

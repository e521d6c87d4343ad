package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/suyashkumar/dicom/pkg/tag"
	"golang.org/x/image/draw"

	"example.com/akin/dicomio"
)

// A syntax tells how to make a file, and who else can decode it.
type syntax struct {
	name    string
	encoder string // a command, in which IN and OUT stand for files
	// wrapAs is set if the encoder turns a PGM image into a bare codestream.
	wrapAs string
	lossy  bool
	peers  []peer
	target float64 // how many times as fast as the fastest peer; 0 for none
}

var (
	jpegPeers = []peer{dcmtk("dcmdjpeg"), gdcm}
	lsPeers   = []peer{dcmtk("dcmdjpls"), gdcm}
	j2kPeers  = []peer{gdcm, openJPEG}
	htPeers   = []peer{openJPEG, openJPH}
)

var syntaxes = []syntax{
	{name: "uncompressed", encoder: "dcmconv IN OUT"},
	{name: "deflated", encoder: "dcmconv +td IN OUT", peers: []peer{dcmtk("dcmconv +te"), gdcm}},
	{name: "RLE", encoder: "dcmcrle IN OUT", peers: []peer{dcmtk("dcmdrle"), gdcm}, target: 2},
	{name: "JPEG baseline", encoder: "dcmcjpeg +eb +Wi 1 IN OUT", lossy: true, peers: jpegPeers},
	{name: "JPEG 12-bit", encoder: "dcmcjpeg +ee IN OUT", lossy: true, peers: jpegPeers, target: 2},
	{name: "JPEG lossless, predictor 1", encoder: "dcmcjpeg +e1 IN OUT", peers: jpegPeers, target: 2},
	{name: "JPEG lossless, predictor 6", encoder: "dcmcjpeg +el IN OUT", peers: jpegPeers, target: 2},
	{name: "JPEG-LS lossless", encoder: "dcmcjpls +pc IN OUT", peers: lsPeers, target: 2},
	{name: "JPEG-LS near-lossless", encoder: "dcmcjpls +en IN OUT", lossy: true, peers: lsPeers, target: 2},
	{name: "JPEG 2000 lossless", encoder: "opj_compress -i IN -o OUT", wrapAs: dicomio.JPEG2000Lossless, peers: j2kPeers, target: 5},
	{name: "JPEG 2000 lossy", encoder: "opj_compress -I -r 10 -i IN -o OUT", wrapAs: dicomio.JPEG2000, lossy: true, peers: j2kPeers, target: 2},
	{name: "HTJ2K lossless", encoder: "ojph_compress -reversible true -i IN -o OUT", wrapAs: dicomio.HTJ2KLossless, peers: htPeers, target: 2},
	{name: "HTJ2K lossy", encoder: "ojph_compress -qstep 0.004 -i IN -o OUT", wrapAs: dicomio.HTJ2K, lossy: true, peers: htPeers, target: 2},
}

const top = 1<<12 - 1

// source is the image that every syntax encodes.
type source struct {
	dir        string
	size       image.Point
	dataset    dicomio.Dataset
	dicom, pgm string // paths
}

// newSource scales a real radiograph to size, at 12 bits. Scaling smooths it,
// which would flatter every decoder, so a detector's noise is put back.
func newSource(radiograph string, size image.Point, dir string) (*source, error) {
	const noise = 10 // levels, as a standard deviation
	o, err := dicomio.ReadFile(radiograph)
	if err != nil {
		return nil, err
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
		v := uint16(min(max(float64(binary.BigEndian.Uint16(p)>>4)+noise*random.NormFloat64(), 0), top))
		samples, pixels = append(samples, v), binary.LittleEndian.AppendUint16(pixels, v)
	}

	s := &source{dir: dir, size: size, dicom: filepath.Join(dir, "source.dcm"), pgm: filepath.Join(dir, "source.pgm")}
	s.dataset = o.Dataset
	for t, value := range map[tag.Tag]any{
		tag.Rows: size.Y, tag.Columns: size.X, tag.BitsStored: 12, tag.HighBit: 11, tag.PixelData: pixels,
		tag.PhotometricInterpretation: "MONOCHROME2", tag.WindowCenter: 2048, tag.WindowWidth: 4096,
	} {
		s.dataset.Set(t, value)
	}
	file, err := dicomio.Encode(s.dataset)
	return s, errors.Join(err, os.MkdirAll(dir, 0o700), os.WriteFile(s.dicom, file, 0o600), writePGM(s.pgm, size, samples))
}

func writePGM(path string, size image.Point, samples []uint16) error {
	pgm, err := binary.Append(fmt.Appendf(nil, "P5\n%d %d\n%d\n", size.X, size.Y, top), binary.BigEndian, samples)
	return errors.Join(err, os.WriteFile(path, pgm, 0o600))
}

// encode returns the paths of a DICOM file and, if there is one, of its bare codestream.
func (src *source) encode(s syntax) (file, codestream string, err error) {
	file = filepath.Join(src.dir, s.name+".dcm")
	if s.wrapAs == "" {
		_, err = execute(s.encoder, src.dicom, file)
		return file, "", err
	}
	codestream = filepath.Join(src.dir, s.name+".j2c")
	if _, err = execute(s.encoder, src.pgm, codestream); err != nil {
		return "", "", err
	}
	data, err := os.ReadFile(codestream)
	if err != nil {
		return "", "", err
	}
	if data, err = dicomio.EncodeCompressed(src.dataset, s.wrapAs, data); err != nil {
		return "", "", err
	}
	return file, codestream, os.WriteFile(file, data, 0o600)
}

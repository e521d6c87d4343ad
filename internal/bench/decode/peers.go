package main

import (
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"time"

	"example.com/akin/internal/bench/syntaxes"
)

// peer is another decoder's command-line tool.
type peer struct {
	name      string
	command   string
	extension string // of its output
	// reduceOption skips resolution levels. Only the tools that read a bare codestream have one.
	reduceOption string
}

// outputName is the name of a tool's output file, without its extension.
const outputName = "decoded"

func dcmtk(tool string) peer {
	return peer{name: "dcmtk", command: tool + " IN OUT", extension: ".dcm"}
}

var (
	gdcm     = peer{name: "GDCM", command: "gdcmconv --raw IN OUT", extension: ".dcm"}
	openJPEG = peer{name: "OpenJPEG", command: "opj_decompress -i IN -o OUT", extension: ".pgm", reduceOption: "-r"}
	openJPH  = peer{name: "OpenJPH", command: "ojph_expand -i IN -o OUT", extension: ".pgm", reduceOption: "-skip_res"}
)

var (
	jpegPeers = []peer{dcmtk("dcmdjpeg"), gdcm}
	lsPeers   = []peer{dcmtk("dcmdjpls"), gdcm}
	j2kPeers  = []peer{gdcm, openJPEG}
	htPeers   = []peer{openJPEG, openJPH}
)

// comparison lists the peers that can decode a syntax, and how much faster Akin must be.
type comparison struct {
	peers  []peer
	target float64 // how many times as fast as the fastest peer; 0 for none
}

var comparisons = map[string]comparison{
	"deflated":                   {peers: []peer{dcmtk("dcmconv +te"), gdcm}},
	"RLE":                        {peers: []peer{dcmtk("dcmdrle"), gdcm}, target: 2},
	"JPEG baseline":              {peers: jpegPeers},
	"JPEG 12-bit":                {peers: jpegPeers, target: 2},
	"JPEG lossless, predictor 1": {peers: jpegPeers, target: 2},
	"JPEG lossless, predictor 6": {peers: jpegPeers, target: 2},
	"JPEG-LS lossless":           {peers: lsPeers, target: 2},
	"JPEG-LS near-lossless":      {peers: lsPeers, target: 2},
	"JPEG 2000 lossless":         {peers: j2kPeers, target: 5},
	"JPEG 2000 lossy":            {peers: j2kPeers, target: 2},
	"HTJ2K lossless":             {peers: htPeers, target: 2},
	"HTJ2K lossy":                {peers: htPeers, target: 2},
}

// peerTime is a tool's CPU time: for the whole process, and without its start-up and I/O.
type peerTime struct {
	name       string
	whole, net time.Duration
}

// time runs the tool on a file, and on a baseline file that costs it everything but the decoding.
// The baseline may be the tool's own output from the first run.
func (p peer) time(options, file, baseline string, runs int) (peerTime, error) {
	dir := filepath.Dir(file)
	whole, overhead := notMeasured, notMeasured
	for range runs {
		spent, err := syntaxes.Execute(p.command+options, file, filepath.Join(dir, outputName+p.extension))
		if err != nil {
			return peerTime{}, err
		}
		whole = min(whole, spent)
		spent, err = syntaxes.Execute(p.command, baseline, filepath.Join(dir, "copy"+p.extension))
		if err != nil {
			return peerTime{}, err
		}
		overhead = min(overhead, spent)
	}
	return peerTime{name: p.name, whole: whole, net: max(whole-overhead, 0)}, nil
}

// timeFile times a tool that reads DICOM. Its baseline is its own uncompressed output.
func (p peer) timeFile(file string, runs int) (peerTime, error) {
	uncompressed := filepath.Join(filepath.Dir(file), outputName+p.extension)
	return p.time("", file, uncompressed, runs)
}

// timeCodestream times a tool that cannot read an uncompressed file. Its baseline is a codestream of a
// mid-grey image of the same output size, which has no wavelet levels and no coded data.
func (p peer) timeCodestream(codestream string, size image.Point, dropped, runs int) (peerTime, error) {
	size = size.Div(1 << dropped)
	greyImage := filepath.Join(filepath.Dir(codestream), "grey.pgm")
	baseline := filepath.Join(filepath.Dir(codestream), "grey.j2c")
	const midGrey = (syntaxes.Top + 1) / 2
	if err := syntaxes.WritePGM(greyImage, size, slices.Repeat([]uint16{midGrey}, size.X*size.Y)); err != nil {
		return peerTime{}, err
	}
	const compress = "ojph_compress -reversible true -num_decomps 0 -i IN -o OUT"
	if _, err := syntaxes.Execute(compress, greyImage, baseline); err != nil {
		return peerTime{}, err
	}
	return p.time(fmt.Sprintf(" %s %d", p.reduceOption, dropped), codestream, baseline, runs)
}

package main

import (
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"time"

	"example.com/akin/internal/bench/syntaxes"
)

// A peer is another decoder's command-line tool.
type peer struct {
	name      string
	command   string
	extension string // of its output
	reduce    string // the option that drops resolutions, for a tool that reads a bare codestream
}

const decoded = "decoded"

func dcmtk(tool string) peer { return peer{"dcmtk", tool + " IN OUT", ".dcm", ""} }

var (
	gdcm     = peer{"GDCM", "gdcmconv --raw IN OUT", ".dcm", ""}
	openJPEG = peer{"OpenJPEG", "opj_decompress -i IN -o OUT", ".pgm", "-r"}
	openJPH  = peer{"OpenJPH", "ojph_expand -i IN -o OUT", ".pgm", "-skip_res"}
)

var (
	jpegPeers = []peer{dcmtk("dcmdjpeg"), gdcm}
	lsPeers   = []peer{dcmtk("dcmdjpls"), gdcm}
	j2kPeers  = []peer{gdcm, openJPEG}
	htPeers   = []peer{openJPEG, openJPH}
)

// A contest says who else can decode a syntax.
type contest struct {
	peers  []peer
	target float64 // how many times as fast as the fastest peer; 0 for none
}

var contests = map[string]contest{
	"deflated":                   {[]peer{dcmtk("dcmconv +te"), gdcm}, 0},
	"RLE":                        {[]peer{dcmtk("dcmdrle"), gdcm}, 2},
	"JPEG baseline":              {jpegPeers, 0},
	"JPEG 12-bit":                {jpegPeers, 2},
	"JPEG lossless, predictor 1": {jpegPeers, 2},
	"JPEG lossless, predictor 6": {jpegPeers, 2},
	"JPEG-LS lossless":           {lsPeers, 2},
	"JPEG-LS near-lossless":      {lsPeers, 2},
	"JPEG 2000 lossless":         {j2kPeers, 5},
	"JPEG 2000 lossy":            {j2kPeers, 2},
	"HTJ2K lossless":             {htPeers, 2},
	"HTJ2K lossy":                {htPeers, 2},
}

// peerTime is a tool's CPU time: for the whole process, and without its start-up and I/O.
type peerTime struct {
	name       string
	whole, net time.Duration
}

// time runs the tool on a file, and on one that costs it all but the decoding.
// The second may be the tool's own output, named decoded.
func (p peer) time(options, file, idle string, runs int) (peerTime, error) {
	dir := filepath.Dir(file)
	whole, overhead := forever, forever
	for range runs {
		a, err := syntaxes.Execute(p.command+options, file, filepath.Join(dir, decoded+p.extension))
		if err != nil {
			return peerTime{}, err
		}
		b, err := syntaxes.Execute(p.command, idle, filepath.Join(dir, "copy"+p.extension))
		if err != nil {
			return peerTime{}, err
		}
		whole, overhead = min(whole, a), min(overhead, b)
	}
	return peerTime{p.name, whole, max(whole-overhead, 0)}, nil
}

// timeFile takes for overhead what the tool spends on the uncompressed file.
func (p peer) timeFile(file string, runs int) (peerTime, error) {
	return p.time("", file, filepath.Join(filepath.Dir(file), decoded+p.extension), runs)
}

// timeCodestream is for a tool that reads no uncompressed file. The nearest thing is a
// stream of the same output size with no wavelet levels and no coded data: mid-grey.
func (p peer) timeCodestream(codestream string, size image.Point, dropped, runs int) (peerTime, error) {
	size = size.Div(1 << dropped)
	grey, idle := filepath.Join(filepath.Dir(codestream), "grey.pgm"), filepath.Join(filepath.Dir(codestream), "grey.j2c")
	if err := syntaxes.WritePGM(grey, size, slices.Repeat([]uint16{(syntaxes.Top + 1) / 2}, size.X*size.Y)); err != nil {
		return peerTime{}, err
	}
	if _, err := syntaxes.Execute("ojph_compress -reversible true -num_decomps 0 -i IN -o OUT", grey, idle); err != nil {
		return peerTime{}, err
	}
	return p.time(fmt.Sprintf(" %s %d", p.reduce, dropped), codestream, idle, runs)
}

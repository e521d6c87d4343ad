package main

import (
	"fmt"
	"image"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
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

// peerTime is a tool's CPU time: for the whole process, and without its start-up and I/O.
type peerTime struct {
	name       string
	whole, net time.Duration
}

// execute runs a command on one thread, and returns its CPU time.
func execute(command, in, out string) (time.Duration, error) {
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

// time runs the tool on a file, and on one that costs it all but the decoding.
// The second may be the tool's own output, named decoded.
func (p peer) time(options, file, idle string, runs int) (peerTime, error) {
	dir := filepath.Dir(file)
	whole, overhead := forever, forever
	for range runs {
		a, err := execute(p.command+options, file, filepath.Join(dir, decoded+p.extension))
		if err != nil {
			return peerTime{}, err
		}
		b, err := execute(p.command, idle, filepath.Join(dir, "copy"+p.extension))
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
	if err := writePGM(grey, size, slices.Repeat([]uint16{(top + 1) / 2}, size.X*size.Y)); err != nil {
		return peerTime{}, err
	}
	if _, err := execute("ojph_compress -reversible true -num_decomps 0 -i IN -o OUT", grey, idle); err != nil {
		return peerTime{}, err
	}
	return p.time(fmt.Sprintf(" %s %d", p.reduce, dropped), codestream, idle, runs)
}

//go:build unix

// Command encoder runs Akin's encoder and PyTorch in turn on the same images, and prints each
// one's CPU time and its distance from PyTorch in float32.
//
//	go run ./internal/bench/encoder [-python PATH] [-weights DIR] IMAGE…
//
// The Python needs the packages torch and transformers.
package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg"
	_ "image/png"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"text/tabwriter"
	"time"

	"example.com/akin/features/encoder"
	"example.com/akin/internal/simd"
	"example.com/akin/sidecar/radiographs/weights"
)

//go:embed peer.py
var peerScript string

// result is the embedding of one image, and the time that it took. It is also what peer.py prints.
type result struct {
	CPU       time.Duration
	Embedding []float32
}

// contender is one of the implementations that are compared, with its results so far.
type contender struct {
	name    string
	embed   func(*image.Gray) (result, error)
	results []result
}

func main() {
	python := flag.String("python", "python3", "a Python with torch and transformers")
	dir := flag.String("weights", weights.DefaultDir(), "the folder with "+encoder.WeightsFile)
	flag.Parse()
	log.SetFlags(0)
	runtime.GOMAXPROCS(1)
	if err := run(*python, *dir, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(python, dir string, files []string) error {
	if len(files) == 0 {
		return errors.New("name some PNG or JPEG images")
	}
	start := cpuTime()
	e, err := weights.Open(dir)
	if err != nil {
		return err
	}
	fmt.Printf("%d images; loading took %v of CPU\n", len(files), (cpuTime() - start).Round(time.Millisecond))

	var contenders []*contender
	for _, precision := range []string{"float32", "bfloat16"} {
		p, err := startPeer(python, dir, precision)
		if err != nil {
			return err
		}
		defer p.stop()
		contenders = append(contenders, &contender{name: "PyTorch " + precision, embed: p.embed})
	}
	embedWithAkin := func(img *image.Gray) (result, error) {
		start := cpuTime()
		embedding := e.Embed(img)
		return result{CPU: cpuTime() - start, Embedding: embedding}, nil
	}
	contenders = append(contenders, &contender{name: "Akin " + simd.InstructionSet(), embed: embedWithAkin})

	for _, file := range files {
		img, err := readGrey(file)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		for _, c := range contenders {
			r, err := c.embed(img)
			if err != nil {
				return fmt.Errorf("%s: %s: %w", file, c.name, err)
			}
			c.results = append(c.results, r)
		}
	}
	return report(contenders)
}

// report prints each contender's times, and its errors with the first contender as the reference.
func report(contenders []*contender) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tleast ms\tmedian ms\tmedian error\tworst error")
	for _, c := range contenders {
		var ms, errs []float64
		for i, r := range c.results {
			ms = append(ms, 1000*r.CPU.Seconds())
			errs = append(errs, relativeError(r.Embedding, contenders[0].results[i].Embedding))
		}
		slices.Sort(ms)
		slices.Sort(errs)
		n := len(ms)
		fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.5f\t%.5f\n", c.name, ms[0], ms[n/2], errs[n/2], errs[n-1])
	}
	return table.Flush()
}

// relativeError returns the Euclidean distance between two vectors, as a share of the length of want.
func relativeError(got, want []float32) float64 {
	difference := slices.Clone(got)
	for i, w := range want {
		difference[i] -= w
	}
	return math.Sqrt(float64(simd.Dot(difference, difference) / simd.Dot(want, want)))
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func readGrey(file string) (*image.Gray, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	img, _, err := image.Decode(f)
	if err != nil {
		return nil, err
	}
	grey := image.NewGray(img.Bounds())
	draw.Draw(grey, grey.Rect, img, grey.Rect.Min, draw.Src)
	return grey, nil
}

// peer is a running peer.py.
type peer struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
}

func startPeer(python, dir, precision string) (*peer, error) {
	cmd := exec.Command(python, "-c", peerScript, dir, precision)
	cmd.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "HF_HUB_DISABLE_PROGRESS_BARS=1")
	cmd.Stderr = os.Stderr
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &peer{cmd: cmd, requests: requests, answers: json.NewDecoder(answers)}, cmd.Start()
}

func (p *peer) embed(img *image.Gray) (r result, err error) {
	// A request is a line with the width and the height, followed by the pixels.
	_, err = fmt.Fprintf(p.requests, "%d %d\n%s", img.Rect.Dx(), img.Rect.Dy(), img.Pix)
	if err != nil {
		return r, err
	}
	err = p.answers.Decode(&r)
	return r, err
}

func (p *peer) stop() {
	p.requests.Close()
	_ = p.cmd.Wait() // embed has reported any failure
}

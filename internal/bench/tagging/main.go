// Command tagging times the way from a 3000×2500 DICOM file to its signature and tag, in every syntax,
// beside a Python pipeline. Both learn from the same images and run on one thread.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"image"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/syntaxes"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/weights"
)

var (
	size    = flag.Int("size", 700, "how many images the models learn from")
	runs    = flag.Int("runs", 15, "report the least CPU time of so many runs")
	only    = flag.String("only", "", "time only the syntaxes whose name contains this")
	encoded = flag.Bool("encoder", true, "also time Akin with the pretrained encoder")
)

//go:embed peer.py
var peerScript string

// targets says how many times as fast as the peer Akin must be with the built-in cues.
var targets = map[string]float64{
	"uncompressed": 2, "JPEG lossless, predictor 1": 2, "JPEG lossless, predictor 6": 2,
	"JPEG-LS lossless": 2, "JPEG-LS near-lossless": 2, "JPEG 2000 lossless": 5,
}

func main() { rig.Main(run) }

func run(t testing.TB) {
	source, err := syntaxes.NewSource(corpus.FullSize, t.TempDir())
	rig.Check(t, err)
	var names, files []string
	for _, s := range syntaxes.All {
		if strings.Contains(s.Name, *only) {
			file, _, err := source.Encode(s)
			rig.Check(t, err)
			names, files = append(names, s.Name), append(files, file)
		}
	}
	var examples []tagger.Example
	training := t.TempDir()
	for n, labelled := range corpus.IRMA(t, *size) {
		examples = append(examples, tagger.Example{
			ID: strconv.Itoa(n), Code: labelled.Code, Trusted: true, Image: func() (*image.Gray, error) { return labelled.Image, nil },
		})
		testrig.WriteFile(t, training, fmt.Sprintf("%d_%s.png", n, labelled.Code), akintest.PNG(t, labelled.Image))
	}

	builtIn, withEncoder := measure(t, examples, nil, files), make([]time.Duration, len(files))
	if *encoded {
		encoder, err := weights.Open(weights.DefaultDir())
		rig.Check(t, err)
		withEncoder = measure(t, examples, encoder, files)
	}
	peers := rig.Python[[]struct {
		Decoder      string
		Plain, Tuned time.Duration
	}](t, peerScript, append([]string{training, strconv.Itoa(*runs)}, files...)...)

	rig.Table("CPU ms", "Python's decoder", "Python, plain", "Python, tuned", "Akin, built in", "times as fast", "target", "Akin, with the encoder")
	for i, peer := range peers {
		times, target, slower := float64(min(peer.Plain, peer.Tuned))/float64(builtIn[i]), "", ""
		if least, ok := targets[names[i]]; ok {
			target = rig.Target(fmt.Sprint(least), times >= least)
		}
		if *encoded {
			slower = rig.Milliseconds(withEncoder[i])
		}
		rig.Row(names[i], peer.Decoder, peer.Plain, peer.Tuned, builtIn[i], fmt.Sprintf("%.1f", times), target, slower)
	}
}

// measure trains a model, and returns the least processor time in which it tags each file.
func measure(t testing.TB, examples []tagger.Example, encoder tagger.Embedder, files []string) (least []time.Duration) {
	model, err := tagger.Train(t.Context(), examples, tagger.Options{Encoder: encoder})
	rig.Check(t, err)
	saved, err := model.MarshalBinary() // as the commands and the server always read theirs from a file
	rig.Check(t, err)
	model, err = tagger.UnmarshalModel(saved)
	rig.Check(t, err)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for _, file := range files {
		var times rig.Times
		for range *runs {
			times.Add(func() {
				img, err := intake.Load(file)
				rig.Check(t, err)
				view := radiograph.NewView(img.WorkingCopy)
				_, err = model.Annotate(view, tagger.Describe(view, encoder))
				rig.Check(t, err)
			})
		}
		least = append(least, slices.Min(times.CPU))
	}
	return least
}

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
	runs    = flag.Int("runs", 6, "how many runs a round has; the least CPU time of all counts")
	rounds  = flag.Int("rounds", 4, "how often Akin and the peer take turns on a file")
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

	builtIn, withEncoder := train(t, examples, nil), (*contender)(nil)
	if *encoded {
		encoder, err := weights.Open(weights.DefaultDir())
		rig.Check(t, err)
		withEncoder = train(t, examples, encoder)
	}
	rig.Table("CPU ms", "Python's decoder", "Python, plain", "Python, tuned", "Akin, built in", "times as fast", "target", "Akin, with the encoder")
	for i, file := range files {
		var ours, plain, tuned []time.Duration
		var peer peerTimes
		for range *rounds { // in turns, so that a busy spell of the machine hits both
			ours = append(ours, builtIn.least(t, file))
			peer = rig.Python[peerTimes](t, peerScript, training, strconv.Itoa(*runs), file)
			plain, tuned = append(plain, peer.Plain), append(tuned, peer.Tuned)
		}
		times, target, slower := float64(min(slices.Min(plain), slices.Min(tuned)))/float64(slices.Min(ours)), "", ""
		if least, ok := targets[names[i]]; ok {
			target = rig.Target(fmt.Sprint(least), times >= least)
		}
		if *encoded {
			slower = rig.Milliseconds(withEncoder.least(t, file))
		}
		rig.Row(names[i], peer.Decoder, slices.Min(plain), slices.Min(tuned), slices.Min(ours), fmt.Sprintf("%.1f", times), target, slower)
	}
}

type peerTimes struct {
	Decoder      string
	Plain, Tuned time.Duration
}

type contender struct {
	model   *tagger.Model
	encoder tagger.Embedder
}

func train(t testing.TB, examples []tagger.Example, encoder tagger.Embedder) *contender {
	model, err := tagger.Train(t.Context(), examples, tagger.Options{Encoder: encoder})
	rig.Check(t, err)
	saved, err := model.MarshalBinary() // as the commands and the server always read theirs from a file
	rig.Check(t, err)
	model, err = tagger.UnmarshalModel(saved)
	rig.Check(t, err)
	return &contender{model, encoder}
}

// least returns the least processor time in which a file is tagged.
func (c *contender) least(t testing.TB, file string) time.Duration {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var times rig.Times
	for range *runs {
		times.Add(func() {
			img, err := intake.Load(file)
			rig.Check(t, err)
			view := radiograph.NewView(img.WorkingCopy)
			_, err = c.model.Annotate(view, tagger.Describe(view, c.encoder))
			rig.Check(t, err)
		})
	}
	return slices.Min(times.CPU)
}

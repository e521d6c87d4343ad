// Command tagging times the way from a 3000×2500 DICOM file to its signature and tag, in every syntax,
// beside a Python pipeline. Both learn from the same images and run on one thread.
//
// The peer is pydicom with whichever of its decoders is fastest for the file, Pillow, scikit-image's HOG and LBP at
// 128×128, and scikit-learn's SVM. Its plain form gives Pillow the whole image, and its tuned form copies nothing and
// sums rows in NumPy first. The ratio is to the faster of the two. Each time is the least over several rounds, in which
// Akin and the peer take turns. The figures in docs/performance.md are from -encoder=false -rounds=2 -runs=4.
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
	"example.com/akin/internal/bench/peer"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/syntaxes"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/radiographs/weights"
)

var (
	size        = flag.Int("size", 700, "how many images the models learn from")
	runs        = flag.Int("runs", 6, "how many runs a round has; the least CPU time of all counts")
	rounds      = flag.Int("rounds", 4, "how often Akin and the peer take turns on a file")
	only        = flag.String("only", "", "time only the syntaxes whose name contains this")
	timeEncoder = flag.Bool("encoder", true, "also time Akin with the pretrained encoder")
)

//go:embed peer.py
var peerScript string

// requiredSpeedUp says how many times as fast as the peer Akin must be with the built-in cues.
func requiredSpeedUp(syntax string) float64 {
	switch syntax {
	case "deflated":
		return 1.5
	case "JPEG 2000 lossless":
		return 5
	}
	return 2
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
			names = append(names, s.Name)
			files = append(files, file)
		}
	}
	var examples []tagger.Example
	images := corpus.IRMA(t, *size)
	python := peer.Train(t, images)
	for n, labelled := range images {
		examples = append(examples, tagger.Example{
			ID:      strconv.Itoa(n),
			Code:    labelled.Code,
			Trusted: true,
			Image:   func() (*image.Gray, error) { return labelled.Image, nil },
		})
	}

	builtIn := train(t, examples, nil)
	var withEncoder *contender
	if *timeEncoder {
		encoder, err := weights.Open(weights.DefaultDir())
		rig.Check(t, err)
		withEncoder = train(t, examples, encoder)
	}
	rig.Table(
		"CPU ms", "Python's decoder", "Python, plain", "Python, tuned",
		"Akin, built in", "times as fast", "target", "Akin, with the encoder",
	)
	for i, file := range files {
		var akinRounds, plainRounds, tunedRounds []time.Duration
		var times peerTimes
		// Akin and Python take turns, so that a busy spell of the machine affects both.
		for range *rounds {
			akinRounds = append(akinRounds, builtIn.fastestRun(t, file))
			times = peer.Run[peerTimes](python, peerScript, strconv.Itoa(*runs), file)
			plainRounds = append(plainRounds, times.Plain)
			tunedRounds = append(tunedRounds, times.Tuned)
		}
		akin := slices.Min(akinRounds)
		plain := slices.Min(plainRounds)
		tuned := slices.Min(tunedRounds)
		speedUp := float64(min(plain, tuned)) / float64(akin)
		required := requiredSpeedUp(names[i])
		target := rig.Target(fmt.Sprint(required), speedUp >= required)
		var encoderTime string
		if *timeEncoder {
			encoderTime = rig.Milliseconds(withEncoder.fastestRun(t, file))
		}
		rig.Row(names[i], times.Decoder, plain, tuned, akin, fmt.Sprintf("%.2f", speedUp), target, encoderTime)
	}
}

// peerTimes is what peer.py prints.
type peerTimes struct {
	Decoder      string
	Plain, Tuned time.Duration
}

// contender is one of Akin's models, with its encoder or nil.
type contender struct {
	model   *tagger.Model
	encoder tagger.Embedder
}

func train(t testing.TB, examples []tagger.Example, encoder tagger.Embedder) *contender {
	model, err := tagger.Train(t.Context(), examples, tagger.Options{Encoder: encoder})
	rig.Check(t, err)
	// The model is saved and loaded again, since the commands and the server always read theirs from a file.
	saved, err := model.MarshalBinary()
	rig.Check(t, err)
	model, err = tagger.UnmarshalModel(saved)
	rig.Check(t, err)
	return &contender{model: model, encoder: encoder}
}

// fastestRun returns the least processor time in which a file is tagged, on one thread.
func (c *contender) fastestRun(t testing.TB, file string) time.Duration {
	threads := runtime.GOMAXPROCS(1)
	defer runtime.GOMAXPROCS(threads)
	var times rig.Times
	for range *runs {
		times.Add(func() {
			img, err := intake.Load(file)
			rig.Check(t, err)
			view := radiograph.NewView(img.Grey)
			_, err = c.model.AnnotateUpright(view, tagger.Describe(view, c.encoder), c.encoder)
			rig.Check(t, err)
		})
	}
	return slices.Min(times.CPU)
}

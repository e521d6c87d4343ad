package tagger_test

import (
	"flag"
	"fmt"
	"image"
	"math/rand/v2"
	"testing"

	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
)

var benchExamples = flag.Int("examples", 700, "the size of the benchmarks' training set")

// archive returns n differently cropped copies of the IRMA images as headers, a tenth of them
// wrong, which is the most work that training can be given.
func archive(b *testing.B, n int) []tagger.Example {
	originals, _ := irmaSet(b)
	examples := make([]tagger.Example, n)
	r := rand.New(rand.NewPCG(1, 1))
	for i := range examples {
		original := originals[i%len(originals)]
		img := must(original.Image())
		w, h := img.Rect.Dx(), img.Rect.Dy()
		area := image.Rect(r.IntN(w/8), r.IntN(h/8), w-r.IntN(w/8), h-r.IntN(h/8))
		examples[i] = tagger.Example{
			ID: fmt.Sprint(i),
			// The copies of one image make a patient, and another after every 7,000 examples.
			Group: fmt.Sprint(original.ID, i/7000),
			Code:  original.Code,
			Image: loaded(img.SubImage(area).(*image.Gray)),
		}
		if r.IntN(10) == 0 {
			examples[i].Code = originals[r.IntN(len(originals))].Code
		}
	}
	return examples
}

// BenchmarkModel trains once for each iteration, and then times the answers of that model.
func BenchmarkModel(b *testing.B) {
	examples := archive(b, *benchExamples)
	var model *tagger.Model
	b.Run("Train", func(b *testing.B) {
		for b.Loop() {
			model = must(tagger.Train(b.Context(), examples, tagger.Options{}))
		}
		file := must(model.MarshalBinary())
		b.ReportMetric(float64(len(file))/1e6, "MB/model")
	})
	if model == nil {
		return
	}
	b.Run("DescribeAndAnnotate", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			view := radiograph.NewView(must(examples[i%len(examples)].Image()))
			must(model.Annotate(view, tagger.Describe(view, nil)))
		}
	})
}

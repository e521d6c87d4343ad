// Command training times the training of a site's model on variations of the IRMA images,
// at a tenth of the size and at the whole, with its peak memory.
package main

import (
	"flag"
	"fmt"
	"image"
	"os"
	"strconv"
	"testing"
	"time"

	"example.com/akin/features/tagger"
	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
)

var size = flag.Int("size", 12_000, "how many images; Akin learns from 120000 at most")

// The target for time holds for up to targetImages, and grows in proportion beyond that. That for memory always holds.
const (
	targetImages = 12_000
	targetTime   = 5 * time.Minute
	targetMB     = 2000
)

func main() { rig.Main(run) }

func run(t testing.TB) {
	sources := corpus.IRMA(t, *size/10)
	rig.Table(
		"images", "seconds", "CPU seconds", "CPU ms an image", "target",
		"peak resident, MB", "target", "model, MB",
	)
	// The smaller size runs first, because the peak memory of a process cannot be reset.
	for _, n := range []int{*size / 10, *size} {
		examples := make([]tagger.Example, n)
		for i := range examples {
			source := i % len(sources)
			examples[i] = tagger.Example{
				ID:    strconv.Itoa(i),
				Group: strconv.Itoa(source),
				Code:  sources[source].Code,
				Image: func() (*image.Gray, error) { return corpus.Vary(sources[source].Image, i), nil },
			}
		}
		var (
			times rig.Times
			model *tagger.Model
			err   error
		)
		times.Add(func() { model, err = tagger.Train(t.Context(), examples, tagger.Options{}) })
		rig.Check(t, err)
		file, err := model.MarshalBinary()
		rig.Check(t, err)
		_, peak := rig.Memory(t, os.Getpid())
		wall, cpu := times.Wall[0], times.CPU[0]
		scale := max(1, float64(n)/targetImages)
		maxSeconds := scale * targetTime.Seconds()
		timeTarget := rig.Target(fmt.Sprintf("at most %.0f s", maxSeconds), wall.Seconds() <= maxSeconds)
		memoryTarget := rig.Target(fmt.Sprint("at most ", targetMB), peak <= targetMB)
		cpuPerImage := cpu / time.Duration(n)
		modelMB := len(file) / 1e6
		rig.Row(n, int(wall.Seconds()), int(cpu.Seconds()), cpuPerImage, timeTarget, peak, memoryTarget, modelMB)
	}
}

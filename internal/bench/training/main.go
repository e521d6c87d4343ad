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

// The target is for so many images, and in proportion for more.
const targetImages, targetTime, targetMB = 12_000, 5 * time.Minute, 4000

func main() { rig.Main(run) }

func run(t testing.TB) {
	sources := corpus.IRMA(t, *size/10)
	rig.Table("images", "seconds", "CPU seconds", "CPU ms an image", "target", "peak resident, MB", "target", "model, MB")
	for _, n := range []int{*size / 10, *size} { // the smaller first, as a peak cannot be taken back
		examples := make([]tagger.Example, n)
		for i := range examples {
			source := i % len(sources)
			examples[i] = tagger.Example{
				ID: strconv.Itoa(i), Group: strconv.Itoa(source), Code: sources[source].Code,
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
		wall, cpu, scale := times.Wall[0], times.CPU[0], max(1, float64(n)/targetImages)
		seconds, megabytes := scale*targetTime.Seconds(), scale*targetMB
		rig.Row(n, int(wall.Seconds()), int(cpu.Seconds()), cpu/time.Duration(n),
			rig.Target(fmt.Sprintf("at most %.0f s", seconds), wall.Seconds() <= seconds),
			peak, rig.Target(fmt.Sprintf("at most %.0f", megabytes), float64(peak) <= megabytes), len(file)/1e6)
	}
}

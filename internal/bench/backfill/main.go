// Command backfill watches the server's memory while it indexes and tags a folder of small images.
package main

import (
	"flag"
	"fmt"
	"image"
	"slices"
	"testing"
	"time"

	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/served"
	"example.com/akin/internal/testrig"
)

var size = flag.Int("size", 15_000, "how many images")

const (
	stages = 5
	// flat is the growth in bytes an image that the search index accounts for, with the garbage collector's share.
	flat = 1000
)

func main() { rig.Main(run) }

func run(t testing.TB) {
	akin, folder := served.InstallOnFolder(t)
	sources := corpus.IRMA(t, 100)
	for i := range sources {
		sources[i].Image = corpus.Scale(sources[i].Image, image.Pt(96, 96))
	}
	for n := range *size {
		file, _ := served.Radiograph(t, corpus.Vary(sources[n%len(sources)].Image, n), n/4)
		testrig.WriteFile(t, folder, fmt.Sprintf("%d/%d.dcm", n/100, n), file)
	}
	testrig.Run(t, "sync", "-f", folder)
	akin.Serve()

	pid, indexed := akin.Process.PID(), 0
	var resident [stages]int
	rig.Table("images indexed", "images a second", "CPU ms an image", "median resident, MB", "peak so far, MB")
	for stage := range stages {
		before, start, used := indexed, time.Now(), rig.ProcessTime(t, pid)
		var samples []int
		var peak int
		for samples == nil || indexed < (stage+1)**size/stages {
			time.Sleep(500 * time.Millisecond)
			var now int
			now, peak = rig.Memory(t, pid)
			indexed, samples = akin.Indexed(), append(samples, now)
		}
		slices.Sort(samples)
		resident[stage] = samples[len(samples)/2]
		rig.Row(indexed, int(float64(indexed-before)/time.Since(start).Seconds()),
			(rig.ProcessTime(t, pid)-used)/time.Duration(max(1, indexed-before)), resident[stage], peak)
	}
	growth := (resident[stages-1] - resident[1]) * 1e6 / (*size * (stages - 2) / stages)
	rig.Table("", "measured", "target")
	rig.Row("growth from the second fifth to the last, bytes an image", growth, rig.Target(fmt.Sprint("at most ", flat), growth <= flat))
}

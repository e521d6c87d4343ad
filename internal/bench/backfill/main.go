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
	"example.com/akin/sidecar/phantom"
)

var size = flag.Int("size", 50_000, "how many images")

const (
	stages = 5
	// Memory is flat if it grows by no more than the search index with the garbage collector's share, and a heap's ebb and flow.
	bytesAnImage, slackMB = 1000, 10
)

func main() { rig.Main(run) }

func run(t testing.TB) {
	akin, folder := served.InstallOnFolder(t)
	var sources []*image.Gray // of the kinds that the model knows, as at a site
	for _, kind := range phantom.Kinds {
		drawn := phantom.Draw(kind, 1)
		sources = append(sources, corpus.Scale(drawn, drawn.Rect.Size().Div(4)))
	}
	for n := range *size {
		file, _ := served.Radiograph(t, corpus.Vary(sources[n%len(sources)], n), n/4)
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
	growth, flat := resident[stages-1]-resident[1], slackMB+*size*(stages-2)/stages*bytesAnImage/1e6
	rig.Table("", "measured", "target")
	rig.Row("growth from the second fifth to the last, MB", growth, rig.Target(fmt.Sprint("at most ", flat), growth <= flat))
}

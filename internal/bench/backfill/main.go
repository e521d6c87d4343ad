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
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
)

var size = flag.Int("size", 50_000, "how many images")

const (
	// stages is the number of equal parts in which the backfill is measured.
	stages = 5
	// allowedBytesPerImage is what memory may grow by: the search index, with the garbage collector's overhead.
	allowedBytesPerImage = 1000
	// slackMB allows for the normal variation in the size of a heap.
	slackMB = 10
)

func main() { rig.Main(run) }

func run(t testing.TB) {
	akin, folder := served.InstallOnFolder(t)
	// The images are of the kinds that the model knows, as they would be at a site.
	var sources []*image.Gray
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

	pid := akin.Process.PID()
	indexed := 0
	var medianMB [stages]int
	rig.Table("images indexed", "images a second", "CPU ms an image", "median resident, MB", "peak so far, MB")
	for stage := range stages {
		indexedBefore := indexed
		start := time.Now()
		cpuBefore := rig.ProcessTime(t, pid)
		stageEnd := *size * (stage + 1) / stages
		var samplesMB []int
		var peakMB int
		for len(samplesMB) == 0 || indexed < stageEnd {
			time.Sleep(500 * time.Millisecond)
			var residentMB int
			residentMB, peakMB = rig.Memory(t, pid)
			samplesMB = append(samplesMB, residentMB)
			indexed = akin.Indexed()
		}
		slices.Sort(samplesMB)
		medianMB[stage] = samplesMB[len(samplesMB)/2]
		added := indexed - indexedBefore
		perSecond := int(float64(added) / time.Since(start).Seconds())
		cpuPerImage := (rig.ProcessTime(t, pid) - cpuBefore) / time.Duration(max(1, added))
		rig.Row(indexed, perSecond, cpuPerImage, medianMB[stage], peakMB)
	}

	// The first stage is left out, as the server is still warming up.
	growthMB := medianMB[stages-1] - medianMB[1]
	imagesBetween := *size * (stages - 2) / stages
	allowedMB := slackMB + imagesBetween*allowedBytesPerImage/1e6
	target := rig.Target(fmt.Sprint("at most ", allowedMB), growthMB <= allowedMB)
	rig.Table("", "measured", "target")
	rig.Row("growth from the second fifth to the last, MB", growthMB, target)
}

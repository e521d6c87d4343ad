// Command roundtrip measures the time from storing an image in Orthanc until its report is there, its event has been
// heard and a route has delivered it, with Akin otherwise idle.
package main

import (
	"flag"
	"fmt"
	"image"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/served"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
)

var size = flag.Int("size", 40, "how many images of each size")

func main() { rig.Main(run) }

// maxJitter bounds a random wait before each image. Without it, each would meet the same phase of Akin's polling.
const maxJitter = 400 * time.Millisecond

func run(t testing.TB) {
	pacs := testrig.StartOrthanc(t, nil)
	archives := fmt.Sprintf("[archives.main]\nkind = 'orthanc'\nurl = %q\nwrite_reports = true", pacs.URL)
	listening := startDestinations(t)
	akin := served.Install(t, archives+listening.settings)
	akin.Serve()
	listening.subscribe(t)
	pid := akin.Process.PID()
	random := rand.New(rand.NewPCG(1, 2))
	sent := 0
	everyImageHasItsReport := func() bool {
		var statistics struct{ CountInstances int }
		pacs.Do(http.MethodGet, "/statistics", nil, &statistics)
		return statistics.CountInstances == 2*sent
	}
	rig.Table("image", "until", "median, ms", "p95, ms", "Akin's CPU, ms", "target")
	for _, shape := range []image.Point{{512, 512}, corpus.FullSize} {
		var times rig.Times
		cpuBefore := rig.ProcessTime(t, pid)
		for range *size {
			sent++
			picture := corpus.Scale(phantom.Draw(phantom.Kinds[0], uint64(sent)), shape)
			file, uid := served.Radiograph(t, picture, sent)
			time.Sleep(time.Duration(random.Int64N(int64(maxJitter))))
			pacs.Store(file)
			stored := time.Now()
			times.Add(func() { testrig.Eventually(t, "the report", everyImageHasItsReport) })
			for _, destination := range listening.all() {
				destination.await(t, uid, stored)
			}
		}
		cpuPerImage := (rig.ProcessTime(t, pid) - cpuBefore) / time.Duration(*size)
		p95 := rig.Percentile(times.Wall, 95)
		target := rig.Target("p95 at most 1000", p95 <= time.Second)
		shapeText := fmt.Sprintf("%d×%d", shape.Y, shape.X)
		rig.Row(shapeText, "report", rig.Median(times.Wall), p95, cpuPerImage, target)
		for _, destination := range listening.all() {
			p95 := rig.Percentile(destination.delays, 95)
			target := rig.Target("p95 at most 300", p95 <= 300*time.Millisecond)
			rig.Row(shapeText, destination.name, rig.Median(destination.delays), p95, "", target)
			destination.delays = nil
		}
	}
}

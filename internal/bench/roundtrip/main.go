// Command roundtrip times the way from an image stored in Orthanc to its report in Orthanc, with Akin otherwise idle.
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
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/phantom"
)

var size = flag.Int("size", 40, "how many images of each size")

func main() { rig.Main(run) }

func run(t testing.TB) {
	pacs := testrig.StartOrthanc(t, nil)
	akin := served.Install(t, fmt.Sprintf("[archives.main]\nkind = 'orthanc'\nurl = %q\nwrite_reports = true", pacs.URL))
	akin.Serve()
	r, sent := rand.New(rand.NewPCG(1, 2)), 0
	rig.Table("image", "median, ms", "p95, ms", "Akin's CPU, ms", "target")
	for _, shape := range []image.Point{{512, 512}, corpus.FullSize} {
		var times rig.Times
		used := rig.ProcessTime(t, akin.Process.PID())
		for range *size {
			sent++
			file, _ := served.Radiograph(t, corpus.Scale(phantom.Draw(phantom.Kinds[0], uint64(sent)), shape), sent)
			time.Sleep(time.Duration(r.Int64N(int64(400 * time.Millisecond)))) // or each image would meet the same phase of the polling
			pacs.Store(file)
			times.Add(func() {
				testrig.Eventually(t, "the report", func() bool {
					var held struct{ CountInstances int }
					pacs.Do(http.MethodGet, "/statistics", nil, &held)
					return held.CountInstances == 2*sent
				})
			})
		}
		p95 := rig.Percentile(times.Wall, 95)
		rig.Row(fmt.Sprintf("%d×%d", shape.Y, shape.X), rig.Median(times.Wall), p95,
			(rig.ProcessTime(t, akin.Process.PID())-used)/time.Duration(*size), rig.Target("p95 at most 1000", p95 <= time.Second))
	}
}

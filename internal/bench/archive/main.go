// Command archive times a server that holds a large archive, through HTTP: its start, its memory,
// searches with filters while it is idle and while images arrive, and its lists.
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/served"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/store"
)

var (
	size     = flag.Int("size", 1_000_000, "how many images; each takes about 9 kB of disk")
	searches = flag.Int("searches", 500, "how many searches in each state")
	cold     = flag.Bool("cold", false, "start with the database out of the page cache, not in it")
)

// filters are taken in turn: none, a half, a hundredth, a body region, a year, and three at once.
var filters = []string{"", "modality=CR", "modality=MG", "code=*-*-5", "from=20200101&to=20201231", "modality=DX&code=*-*-4&from=20220101"}

func main() { rig.Main(run) }

func run(t testing.TB) {
	akin, folder := served.InstallOnFolder(t)
	images := corpus.IRMA(t, 100)
	first, _ := served.Radiograph(t, images[0].Image, 0)
	testrig.Run(t, akin.Program, "import", testrig.WriteFile(t, akin.Dir, "first.dcm", first), "--config", akin.Config)
	fill(t, akin.Data(), corpus.DescribeKeys(t, 2), images, *size)
	waiting := t.TempDir()
	arrivals := make([]string, 2**searches)
	for n := range arrivals {
		file, _ := served.Radiograph(t, images[n%len(images)].Image, n)
		arrivals[n] = testrig.WriteFile(t, waiting, fmt.Sprint(n, ".dcm"), file)
	}
	testrig.Run(t, "sync", "-f", waiting) // or the server's first commit would pay for all that was written
	arrive := func(n int) {
		for ; n > 0 && len(arrivals) > 0; n, arrivals = n-1, arrivals[1:] {
			rig.Check(t, os.Rename(arrivals[0], filepath.Join(folder, filepath.Base(arrivals[0]))))
		}
	}

	database := filepath.Join(akin.Data(), store.FileName)
	if *cold {
		testrig.Run(t, "dd", "if="+database, "iflag=nocache", "count=0")
	} else {
		testrig.Run(t, "cksum", database) // reads it
	}
	ready := akin.Serve()
	pid := akin.Process.PID()
	readyCPU := rig.ProcessTime(t, pid)

	r := rand.New(rand.NewPCG(1, 2))
	rig.Table(fmt.Sprintf("top 10 of %d, with filters", *size), "images indexed a second", "median, ms", "p99, ms", "server's CPU, ms", "target")
	measure := func(state string, between func(n int)) {
		var times rig.Times
		indexed, start, used := akin.Indexed(), time.Now(), rig.ProcessTime(t, pid)
		for n := range *searches {
			between(n)
			times.Add(func() {
				akin.Must(fmt.Sprintf("GET /api/v1/instances/%s/similar?%s", uidOf(2+r.IntN(*size-1)), filters[n%len(filters)]), nil)
			})
		}
		used, elapsed := rig.ProcessTime(t, pid)-used, time.Since(start)
		p99 := rig.Percentile(times.Wall, 99)
		rig.Row(state, int(float64(akin.Indexed()-indexed)/elapsed.Seconds()), rig.Median(times.Wall), p99,
			used/time.Duration(*searches), rig.Target("p99 at most 25", p99 <= 25*time.Millisecond))
	}
	measure("just started", func(int) {})
	measure("as images arrive", func(n int) {
		if n%10 == 0 {
			arrive(1)
		}
	})
	before := akin.Indexed()
	arrive(len(arrivals))
	testrig.Eventually(t, "the flood to begin", func() bool { return akin.Indexed() > before+10 })
	measure("in a flood of images", func(int) {})
	akin.Settle("main", 2**searches)

	timeLists(t, akin)
	_, peak := rig.Memory(t, pid)
	rig.Table("", "measured", "target")
	rig.Row("seconds until ready", fmt.Sprintf("%.1f (%.1f of CPU)", ready.Seconds(), readyCPU.Seconds()), rig.Target("at most 5", ready <= 5*time.Second))
	rig.Row("peak resident memory, MB", peak, rig.Target("at most 1000", peak <= 1000))
	rig.Row("database, bytes an image", served.DiskUse(database)/int64(*size), "")
}

func timeLists(t testing.TB, akin *served.Akin) {
	const runs = 5
	rig.Table("GET", "median, ms", "server's CPU, ms")
	get := func(path string) {
		var times rig.Times
		used := rig.ProcessTime(t, akin.Process.PID())
		for range runs {
			times.Add(func() { akin.Must("GET "+path, nil) })
		}
		rig.Row("`"+path+"`", rig.Median(times.Wall), (rig.ProcessTime(t, akin.Process.PID())-used)/runs)
	}
	for _, path := range []string{
		"status", "instances/" + uidOf(2), "instances", "instances?kind=radiograph", "instances?kind=cervigram", "instances?archive=imported",
		"instances?code=*-*-5", "instances?to=20150601", "instances?modality=RG", "instances?queue=unsure", "instances?queue=header_disagrees",
	} {
		get("/api/v1/" + path)
	}
	get("/metrics")
}

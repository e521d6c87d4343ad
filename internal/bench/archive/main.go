// Command archive times a server that holds a large archive, through HTTP: its start, its memory,
// searches with filters while it is idle and while images arrive, its lists, its look-ups and the screens of its page.
//
// Filling the archive takes about 16 minutes, or 28 with report texts, and -keep saves it for later runs. The figures
// in docs/performance.md are from -searches=300, with and without -words.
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
	size     = flag.Int("size", 1_000_000, "how many images; each takes about 15 kB of disk")
	searches = flag.Int("searches", 500, "how many searches in each state")
	lookups  = flag.Int("lookups", 200, "how many times each look-up is made")
	graded   = flag.Int("graded", 100_000, "how many images get findings from a table")
	words    = flag.Bool("words", false, "give every image a report, and time the searches by its words too")
	cold     = flag.Bool("cold", false, "start with the database out of the page cache, not in it")
	withBox  = flag.Bool("box", true, "time boxes and pictures, for which every image needs a working copy")
	keep     = flag.String("keep", "", "a folder in which the filled database is kept for later runs with the same flags")
)

// filters are used in turn.
var filters = []string{
	"",
	"modality=CR",                          // half of the images
	"modality=MG",                          // one in a hundred
	"code=*-*-5",                           // one body region
	"from=20200101&to=20201231",            // one year
	"modality=DX&code=*-*-4&from=20220101", // three conditions at once
}

func main() { rig.Main(run) }

func run(t testing.TB) {
	akin, folder := served.InstallOnFolder(t)
	images := corpus.IRMA(t, 100)
	akin.FillOnce(*keep, func() {
		first, _ := served.Radiograph(t, images[0].Image, 0)
		firstPath := testrig.WriteFile(t, akin.Dir, "first.dcm", first)
		testrig.Run(t, akin.Program, "import", firstPath, "--config", akin.Config)
		fill(t, akin.Data(), corpus.DescribeKeys(t, 2), images, *size)
		showGrades(t, akin.Data())
		if *words {
			fillReports(t, akin.Data())
		}
	})

	// The images that will arrive are written beforehand, and only moved into the archive's folder later.
	totalArrivals := *searches * 2
	pending := writeRadiographs(t, images, totalArrivals)
	arrive := func(count int) {
		count = min(count, len(pending))
		for _, path := range pending[:count] {
			rig.Check(t, os.Rename(path, filepath.Join(folder, filepath.Base(path))))
		}
		pending = pending[count:]
	}

	database := filepath.Join(akin.Data(), store.FileName)
	if *cold {
		// This drops the file from the page cache.
		testrig.Run(t, "dd", "if="+database, "iflag=nocache", "count=0")
	} else {
		// This reads the file into the page cache.
		testrig.Run(t, "cksum", database)
	}
	ready := akin.Serve()
	pid := akin.Process.PID()
	readyCPU := rig.ProcessTime(t, pid)

	random := rand.New(rand.NewPCG(1, 2))
	title := fmt.Sprintf("top 10 of %d, with filters", *size)
	rig.Table(title, "images indexed a second", "median, ms", "p99, ms", "server's CPU, ms", "target")
	timeSearches(t, akin, random, "just started", func(int) {})
	timeSearches(t, akin, random, "as images arrive", func(search int) {
		if search%10 == 0 {
			arrive(1)
		}
	})
	before := akin.Indexed()
	arrive(len(pending))
	testrig.Eventually(t, "the flood to begin", func() bool { return akin.Indexed() > before+10 })
	timeSearches(t, akin, random, "in a flood of images", func(int) {})
	akin.Settle("main", totalArrivals)

	timeLists(t, akin)
	timeLookups(t, akin, random)
	timeTeaching(t, akin)
	timeLike(t, akin, random)
	_, peak := rig.Memory(t, pid)
	readyText := fmt.Sprintf("%.1f (%.1f of CPU)", ready.Seconds(), readyCPU.Seconds())
	rig.Table("", "measured", "target")
	rig.Row("seconds until ready", readyText, rig.Target("at most 5", ready <= 5*time.Second))
	rig.Row("peak resident memory, MB", peak, rig.Target("at most 1000", peak <= 1000))
	rig.Row("database, bytes an image", served.DiskUse(database)/int64(*size), "")

	if *words {
		timeWords(t, akin)
	}
	timeScreens(akin, random, false)
	if *withBox {
		linkWorkingCopies(t, akin.Data(), images)
		timeScreens(akin, random, true)
		timeBox(t, akin, random)
	}
	// This comes last, because the server goes on to learn rankings from its findings.
	timeFindings(t, akin, random)
}

// writeRadiographs writes new DICOM files to a temporary folder, and returns their paths.
func writeRadiographs(t testing.TB, images []corpus.Labelled, count int) []string {
	dir := t.TempDir()
	paths := make([]string, count)
	for n := range paths {
		file, _ := served.Radiograph(t, images[n%len(images)].Image, n)
		paths[n] = testrig.WriteFile(t, dir, fmt.Sprint(n, ".dcm"), file)
	}
	// Without this, the server's first commit would wait for all that has been written.
	testrig.Run(t, "sync", "-f", dir)
	return paths
}

// timeSearches searches with random images, and prints a row named after the server's state.
func timeSearches(t testing.TB, akin *served.Akin, random *rand.Rand, state string, beforeEach func(search int)) {
	pid := akin.Process.PID()
	indexedBefore := akin.Indexed()
	start := time.Now()
	cpuBefore := rig.ProcessTime(t, pid)
	var times rig.Times
	for n := range *searches {
		beforeEach(n)
		// The generated rows are numbered from 2.
		uid := uidOf(2 + random.IntN(*size-1))
		request := fmt.Sprintf("GET /api/v1/instances/%s/similar?%s", uid, filters[n%len(filters)])
		times.Add(func() { akin.Must(request, nil) })
	}
	cpuPerSearch := (rig.ProcessTime(t, pid) - cpuBefore) / time.Duration(*searches)
	elapsed := time.Since(start)
	indexedPerSecond := int(float64(akin.Indexed()-indexedBefore) / elapsed.Seconds())
	p99 := rig.Percentile(times.Wall, 99)
	target := rig.Target("p99 at most 25", p99 <= 25*time.Millisecond)
	rig.Row(state, indexedPerSecond, rig.Median(times.Wall), p99, cpuPerSearch, target)
}

// timeLists prints the time of the requests that list or count images.
func timeLists(t testing.TB, akin *served.Akin) {
	const runs = 5
	rig.Table("GET", "median, ms", "server's CPU, ms")
	get := func(path string) {
		var times rig.Times
		cpuBefore := rig.ProcessTime(t, akin.Process.PID())
		for range runs {
			times.Add(func() { akin.Must("GET "+path, nil) })
		}
		rig.Row("`"+path+"`", rig.Median(times.Wall), (rig.ProcessTime(t, akin.Process.PID())-cpuBefore)/runs)
	}
	for _, path := range []string{
		"status",
		"instances/" + uidOf(2),
		"instances",
		"instances?kind=radiograph",
		"instances?kind=cervigram",
		"instances?archive=imported",
		"instances?code=*-*-5",
		"instances?to=20150601",
		"instances?modality=RG",
		"instances?queue=unsure",
		"instances?queue=header_disagrees",
		"quality?months=12",
		"quality",
		"duplicates",
	} {
		get("/api/v1/" + path)
	}
	get("/metrics")
}

// Command colposcopy times a server that holds many cervigrams, through HTTP: each kind of search, with filters,
// and the screens of the web page.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/url"
	"path/filepath"
	"testing"
	"time"

	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/served"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/store"
)

var (
	size     = flag.Int("size", 100_000, "how many cervigrams; each takes about 8 kB of disk")
	searches = flag.Int("searches", 300, "how many searches of each kind")
	keep     = flag.String("keep", "", "a folder in which the filled database is kept for later runs of the same size")
)

// wantedResults is the number of results that each search asks for, and must find.
const wantedResults = 10

// importedPhotographs is more than the server keeps analysed, so that it has none of them ready when they take turns.
const importedPhotographs = cervigrams.CachedSurfaces + 1

// filters are used in turn.
var filters = []url.Values{
	{},
	{"histology": {"CIN2+"}},
	{"hpv": {"high-risk positive"}, "swede": {">5"}},
	{"from": {"20200101"}, "to": {"20201231"}},
	{"histology": {"AIS"}, "hpv": {"16"}}, // one case in a hundred
	{"stage": {"acetic_acid"}, "one_per_patient": {"true"}},
}

// A request is a route, which ends where a filter can be appended, and a body.
type request struct {
	route string
	body  []byte
}

func main() { rig.Main(run) }

func run(t testing.TB) {
	akin, _ := served.InstallOnFolder(t)
	cases, err := corpus.NewCervigrams()
	rig.Check(t, err)
	akin.FillOnce(*keep, func() {
		for seed := range importedPhotographs {
			photograph, _ := akintest.Cervigram(seed)
			path := testrig.WriteFile(t, akin.Dir, fmt.Sprint(seed, ".dcm"), akintest.Encode(t, photograph))
			testrig.Run(t, akin.Program, "import", "--cervigram", path, "--config", akin.Config)
		}
		fill(t, akin.Data(), cases, *size)
	})

	// This writes the database to the disk, and reads it into the page cache.
	database := filepath.Join(akin.Data(), store.FileName)
	testrig.Run(t, "sync", database)
	testrig.Run(t, "cksum", database)
	start := time.Now()
	akin.Serve()
	// The server reads its index in the background, and the first search waits for that.
	akin.Must("GET /api/v1/instances/"+uidOf(2)+"/similar", nil)
	firstAnswer := time.Since(start)
	// Only the imported cervigrams have a working copy to draw on.
	var imported []string
	for seed := range importedPhotographs {
		listed := akintest.Call[api.Records](akin.Akin, fmt.Sprint("GET /instances?patient=cervix-", seed), nil)
		imported = append(imported, listed.Instances[0].SOPInstanceUID)
	}

	random := rand.New(rand.NewPCG(1, 2))
	byStored := func(parameters string) func() request {
		return func() request {
			// The generated rows are numbered from 2.
			uid := uidOf(2 + random.IntN(*size-1))
			return request{route: "GET /api/v1/instances/" + uid + "/similar?" + parameters}
		}
	}
	posting := func(content map[string]any) request {
		body, err := json.Marshal(content)
		rig.Check(t, err)
		return request{route: "POST /api/v1/search?", body: body}
	}

	rig.Table(fmt.Sprintf("top 10 of %d, with filters", *size), "median, ms", "p99, ms", "server's CPU, ms", "target")
	timeSearches(t, akin, "one region", byStored("region=1&"))
	timeSearches(t, akin, "one region, by location", byStored("region=1&weights=location=1&"))
	timeSearches(t, akin, "one region, by colour and texture", byStored("region=1&weights=colour=1,texture=1&"))
	timeSearches(t, akin, "a whole case", byStored("by=case&"))
	timeSearches(t, akin, "the overall look", byStored("by=look&"))
	timeSearches(t, akin, "words", func() request {
		return posting(map[string]any{"words": fmt.Sprintf("dense acetowhite at %d o'clock", 1+random.IntN(12))})
	})
	drawingOnEach := func(uids []string) func() request {
		turn := 0
		return func() request {
			turn++
			drawn := cases.At(random.IntN(*size)).Marking
			return posting(map[string]any{"sop_instance_uid": uids[turn%len(uids)], "marking": drawn})
		}
	}
	timeSearches(t, akin, "the first outline on a stored photograph", drawingOnEach(imported))
	timeSearches(t, akin, "a further outline on the same photograph", drawingOnEach(imported[:1]))

	_, peak := rig.Memory(t, akin.Process.PID())
	rig.Table("", "measured")
	rig.Row("seconds until the first answer", fmt.Sprintf("%.1f", firstAnswer.Seconds()))
	rig.Row("peak resident memory, MB", peak)

	// Even without pictures, a case needs its working copy for the search.
	linkWorkingCopies(t, akin.Data())
	timeScreens(akin, random, false)
	timeScreens(akin, random, true)
}

// timeSearches makes searches of one kind, and prints their row.
func timeSearches(t testing.TB, akin *served.Akin, kind string, next func() request) {
	cpuBefore := rig.ProcessTime(t, akin.Process.PID())
	var times rig.Times
	for n := range *searches {
		search := next()
		route := search.route + filters[n%len(filters)].Encode()
		var body []byte
		times.Add(func() { body = akin.As(akin.Token, route, search.body).Body })

		var found api.Results
		rig.Check(t, json.Unmarshal(body, &found))
		if len(found.Results) != wantedResults {
			t.Fatalf("%s found %d cases: %.300s", route, len(found.Results), body)
		}
	}
	cpuPerSearch := (rig.ProcessTime(t, akin.Process.PID()) - cpuBefore) / time.Duration(*searches)
	p99 := rig.Percentile(times.Wall, 99)
	rig.Row(kind, rig.Median(times.Wall), p99, cpuPerSearch, rig.Target("p99 at most 25", p99 <= 25*time.Millisecond))
}

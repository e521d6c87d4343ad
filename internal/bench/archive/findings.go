package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/url"
	"testing"
	"time"

	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/served"
)

// findingTerms are passed by all of the graded images, by some, by hardly any and by none.
var findingTerms = []string{"grade", "grade>=2", "grade=1|3,side=left", "size>=99.9", "grade=9"}

// timeFindings loads a table with three findings for each of the oldest images, and filters by them.
func timeFindings(t testing.TB, akin *served.Akin, random *rand.Rand) {
	rows := min(*graded, *size-1)
	table := bytes.NewBufferString("sop_instance_uid,grade,side,size\n")
	for n := range rows {
		side := []string{"left", "right"}[random.IntN(2)]
		// The generated rows are numbered from 2.
		fmt.Fprintf(table, "%s,%d,%s,%.2f\n", uidOf(2+n), random.IntN(5), side, 100*random.Float64())
	}
	pid := akin.Process.PID()
	rig.Table(fmt.Sprintf("a table of %d rows", rows), "seconds", "server's CPU, seconds")
	for _, occasion := range []string{"the first time", "again"} {
		start := time.Now()
		cpuBefore := rig.ProcessTime(t, pid)
		akin.Must("POST /api/v1/findings", table.Bytes())
		rig.Row(occasion, time.Since(start).Seconds(), (rig.ProcessTime(t, pid) - cpuBefore).Seconds())
	}

	rig.Table("by findings", "the first, ms", "median, ms", "p99, ms", "server's CPU, ms")
	for _, terms := range findingTerms {
		for _, request := range []struct{ name, path string }{
			{name: "search", path: "instances/" + uidOf(2) + "/similar"},
			{name: "list", path: "instances"},
		} {
			var times rig.Times
			cpuBefore := rig.ProcessTime(t, pid)
			for range *lookups {
				times.Add(func() { akin.Must("GET /api/v1/"+request.path+"?finding="+url.QueryEscape(terms), nil) })
			}
			cpu := (rig.ProcessTime(t, pid) - cpuBefore) / time.Duration(*lookups)
			first := times.Wall[0]
			rig.Row(request.name+" "+terms, first, rig.Median(times.Wall), rig.Percentile(times.Wall, 99), cpu)
		}
	}
}

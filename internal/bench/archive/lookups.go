package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/served"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// lookupQueries have capitals where [withRandomValues] puts other values for each request.
var lookupQueries = []string{
	"patient=ID",
	"patient=nobody",
	"accession=ACCESSION",
	"accession=nothing",
	"study=STUDY",
	"study=1.2.3",
	"name=FAMILY",
	"name=FAMILY+GIVEN",
	"name=FAMILY+INITIAL",
	"name=INITIAL",
	"name=xylander",
	"q=ID",
	"q=ACCESSION",
	"q=FAMILY+GIVEN",
	"q=chest",
	"q=xylander",
	"station=STATION",
	"station=nowhere",
	"sex=F",
	"sex=O",
	"age=AGE",
	"age=115-",
	"min_confidence=0.99",
	"max_confidence=0.7",
	"shows=chest",
	"shows=left+knee+lateral",
	"patient=ID&shows=chest",
	"station=STATION&from=20170301&to=20170331",
	"station=STATION&sex=F&age=AGE&shows=chest&min_confidence=0.9",
	"flaw=wrong_header&station=STATION&from=20170301&to=20170331",
	"confusion=BodyPartExamined|CHEST|PART7&station=STATION",
	"flaw=turned",
	"name=FAMILY&sex=M&age=AGE",

	// Many images pass each of these terms, and none or hardly any pass them all.
	"age=95-&to=20191231",
	"station=STATION&sex=F&age=95-&to=20191231&min_confidence=0.5",
	"modality=MG&station=STATION&age=AGE&max_confidence=0.8",
	"name=INITIAL&age=95-&to=20191231",
}

func withRandomValues(query string, random *rand.Rand) string {
	who := personOf(random.IntN(*size / imagesPerPatient))
	study := 1 + random.IntN(*size/imagesPerStudy)
	return strings.NewReplacer(
		"ID", who.id,
		"FAMILY", who.family,
		"GIVEN", who.given,
		"INITIAL", who.given[:1],
		"ACCESSION", accessionOf(study),
		"STUDY", studyUIDOf(study),
		"STATION", stationOf(random.IntN(stations)),
		"AGE", strconv.Itoa(20+random.IntN(60)),
	).Replace(query)
}

// timeLookups prints the time of the first page of each look-up.
func timeLookups(t testing.TB, akin *served.Akin, random *rand.Rand) {
	title := fmt.Sprintf("the first 50 of %d", *size)
	rig.Table(title, "images found, mean", "median, ms", "p99, ms", "server's CPU, ms", "target")
	pid := akin.Process.PID()
	for _, query := range lookupQueries {
		var times rig.Times
		var found int
		cpuBefore := rig.ProcessTime(t, pid)
		for range *lookups {
			route := "GET /instances?" + withRandomValues(query, random)
			var answer akintest.Answer
			times.Add(func() { answer = akin.Try(route, nil) })
			page := akintest.Decode[api.Records](t, answer.Body)
			if page.Instances == nil || page.Incomplete {
				t.Fatalf("%s: %d %.200s", route, answer.Status, answer.Body)
			}
			found += len(page.Instances)
		}
		cpu := (rig.ProcessTime(t, pid) - cpuBefore) / time.Duration(*lookups)
		p99 := rig.Percentile(times.Wall, 99)
		target := rig.Target("p99 at most 25", p99 <= 25*time.Millisecond)
		rig.Row("`"+strings.ReplaceAll(query, "|", `\|`)+"`", found / *lookups, rig.Median(times.Wall), p99, cpu, target)
	}
}

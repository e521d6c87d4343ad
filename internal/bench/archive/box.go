package main

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"example.com/akin/features/box"
	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/served"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/record"
)

// miniaturesOf returns the stored form of each image's miniature.
func miniaturesOf(images []corpus.Labelled) (miniatures [][]byte) {
	for _, img := range images {
		miniatures = append(miniatures, box.EncodeMiniature(box.Miniature(img.Image)))
	}
	return miniatures
}

// linkWorkingCopies gives each generated row the working copy of the image whose miniature it has.
func linkWorkingCopies(t testing.TB, data string, images []corpus.Labelled) {
	var pictures []record.Image
	for _, img := range images {
		pictures = append(pictures, record.Image{Grey: img.Image})
	}
	served.LinkWorkingCopies(t, data, served.GeneratedRows{FirstID: 2, LastID: *size, UID: uidOf}, pictures)
}

// timeBox prints the time of searches by a box. It must come after [linkWorkingCopies].
func timeBox(t testing.TB, akin *served.Akin, random *rand.Rand) {
	// Every generated row states the size of this one's original.
	original := akin.Record(uidOf(2))
	randomSpan := func(length int) (start, span int) {
		span = length/20 + random.IntN(length-length/20)
		return random.IntN(length - span + 1), span
	}

	rig.Table(fmt.Sprintf("top 10 of %d, with filters", *size), "median, ms", "p99, ms", "server's CPU, ms", "target")
	for _, search := range []struct{ title, parameters string }{
		{title: "a box of any size"},
		{title: "a box and `like=severity`", parameters: "like=severity"},
	} {
		var times rig.Times
		cpuBefore := rig.ProcessTime(t, akin.Process.PID())
		for n := range *searches {
			x, width := randomSpan(original.Columns)
			y, height := randomSpan(original.Rows)
			uid := uidOf(2 + random.IntN(*size-1))
			const format = "GET /instances/%s/similar?box=%d,%d,%d,%d&%s&%s"
			route := fmt.Sprintf(format, uid, x, y, width, height, search.parameters, filters[n%len(filters)])
			times.Add(func() { akintest.Call[api.Results](akin.Akin, route, nil) })
		}
		cpu := (rig.ProcessTime(t, akin.Process.PID()) - cpuBefore) / time.Duration(*searches)
		p99 := rig.Percentile(times.Wall, 99)
		rig.Row(search.title, rig.Median(times.Wall), p99, cpu, rig.Target("p99 at most 250", p99 <= 250*time.Millisecond))
	}
	// A working copy that could not be read would have made a search quicker.
	for _, archive := range akin.Status().Archives {
		if archive.Failed > 0 {
			t.Fatalf("%d images of the archive %s have failed", archive.Failed, archive.Name)
		}
	}
}

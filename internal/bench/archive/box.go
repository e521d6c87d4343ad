package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.com/akin/features/box"
	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/served"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// miniaturesOf returns the stored form of each image's miniature.
func miniaturesOf(images []corpus.Labelled) (miniatures [][]byte) {
	for _, img := range images {
		miniatures = append(miniatures, box.EncodeMiniature(box.Miniature(img.Image)))
	}
	return miniatures
}

// linkWorkingCopies gives each generated row the working copy of the image whose miniature it has, as a hard link.
// The rows then share a few pictures, which the other measurements must not see.
func linkWorkingCopies(t testing.TB, data string, images []corpus.Labelled) {
	db, err := sql.Open("sqlite", filepath.Join(data, store.FileName)+"?_pragma=busy_timeout(60000)")
	rig.Check(t, err)
	defer db.Close()
	for n, img := range images {
		var file bytes.Buffer
		encoder := png.Encoder{CompressionLevel: png.BestSpeed}
		rig.Check(t, encoder.Encode(&file, img.Image))
		source := testrig.WriteFile(t, data, fmt.Sprintf("sources/%d.png", n), file.Bytes())

		picture := record.Image{Grey: img.Image}
		i := record.Instance{Archive: config.Imported, Pixels: picture.PixelDigest()}
		tx, err := db.Begin()
		rig.Check(t, err)
		for row := n; row <= *size; row += len(images) {
			// The generated rows are numbered from 2.
			if row < 2 {
				continue
			}
			_, err := tx.Exec(`UPDATE records SET record = json_set(record, '$.pixels', ?) WHERE instance = ?`, i.Pixels, row)
			rig.Check(t, err)
			i.SOPInstanceUID = uidOf(row)
			link := filepath.Join(data, i.WorkingCopyName())
			rig.Check(t, os.MkdirAll(filepath.Dir(link), 0o700))
			rig.Check(t, os.Link(source, link))
		}
		rig.Check(t, tx.Commit())
	}
	// Without this, the audit log's next commit would wait for all that has been written.
	testrig.Run(t, "sync", "-f", data)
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

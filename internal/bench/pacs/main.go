// Command pacs times a backfill from a real Orthanc, on each kind of installation.
// Beside it are a Python script that fetches and tags the same images, and a client that only fetches them.
//
// Of the images, 70% have 512×512 pixels, 25% 1280×1024 and 5% 3000×2500. Half are uncompressed, and the rest are JPEG
// lossless, JPEG-LS, JPEG 2000 and JPEG baseline. Akin's time runs from its start until the last image is tagged and
// can be searched for. The script is given the list of images, and stores nothing.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/peer"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/served"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

var (
	size     = flag.Int("size", 10_000, "how many images; each takes about 1.3 MB of disk")
	only     = flag.String("only", "", "store every image in the syntax of this name")
	withPeer = flag.Bool("peers", true, "also time Python, and fetching alone")
	sites    = flag.String("on", "SQLite,PostgreSQL,cluster", "the installations to time")
)

//go:embed peer.py
var peerScript string

const (
	// The target is met by either of these.
	timesPython    = 3
	shareOfOrthanc = 0.8
	// trainingImages is how many of the IRMA images both models learn from, which is all.
	trainingImages = 700
)

func main() {
	akintest.StandInIfAsked()
	rig.Main(run)
}

func run(t testing.TB) {
	// Orthanc does not sync what it stores, as that would only slow the filling down.
	pacs := testrig.StartOrthanc(t, map[string]any{"SyncStorageArea": false})
	templates := writeTemplates(t)
	images, totalBytes := fill(t, pacs, templates)
	build := served.NewBuild(t, testrig.Data(t, "irma", "labels.csv"))

	title := fmt.Sprintf("%d images, %.1f GB", *size, float64(totalBytes)/1e9)
	rig.Table(title, "images a second", "Orthanc's CPU, ms an image", "Akin's CPU, ms an image", "target")
	// measure prints a row, and returns its rate. The work returns its elapsed time, and any further cells of the row.
	measure := func(name string, work func() (time.Duration, []any)) float64 {
		cpuBefore := rig.ProcessTime(t, pacs.PID())
		elapsed, cells := work()
		orthancCPU := (rig.ProcessTime(t, pacs.PID()) - cpuBefore) / time.Duration(*size)
		rig.Row(append([]any{name, fmt.Sprintf("%.0f", rateOf(elapsed)), orthancCPU}, cells...)...)
		return rateOf(elapsed)
	}

	var pythonRate, orthancRate float64
	if *withPeer {
		blank := []any{"", ""}
		byWADO := measure("fetching alone, by WADO-RS", func() (time.Duration, []any) {
			return fetchAll(t, pacs, images, func(h held) string { return h.wadoPath }), blank
		})
		byREST := measure("fetching alone, by Orthanc's REST API", func() (time.Duration, []any) {
			return fetchAll(t, pacs, images, func(h held) string { return h.restPath }), blank
		})
		orthancRate = max(byWADO, byREST)
		pythonRate = measure("Python, with two workers", func() (time.Duration, []any) {
			return timePython(t, pacs, images, templates), blank
		})
	}
	for site := range strings.SplitSeq(*sites, ",") {
		measure("Akin, "+site, func() (time.Duration, []any) {
			elapsed, cpu := timeBackfill(t, install(t, build, site, pacs), images)
			if !*withPeer {
				return elapsed, []any{cpu, ""}
			}
			return elapsed, []any{cpu, verdict(rateOf(elapsed)/pythonRate, rateOf(elapsed)/orthancRate)}
		})
	}
}

func rateOf(elapsed time.Duration) float64 { return float64(*size) / elapsed.Seconds() }

// verdict judges Akin's rate, as a multiple of Python's and of Orthanc's.
func verdict(ofPython, ofOrthanc float64) string {
	const format = "%.1f times Python (%d), or %.2f of fetching alone (%.1f)"
	text := fmt.Sprintf(format, ofPython, timesPython, ofOrthanc, shareOfOrthanc)
	return rig.Target(text, ofPython >= timesPython || ofOrthanc >= shareOfOrthanc)
}

// fetchAll returns the time in which Orthanc serves the images to a client that throws them away.
func fetchAll(t testing.TB, pacs *testrig.Orthanc, images []held, pathOf func(held) string) time.Duration {
	const connections = 4
	// Orthanc compresses its answers for a client that accepts that, which takes it many times as long.
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections, DisableCompression: true}}
	defer client.CloseIdleConnections()
	var fetches errgroup.Group
	fetches.SetLimit(connections)
	start := time.Now()
	for _, image := range images {
		fetches.Go(func() error { return fetch(client, pacs.URL+pathOf(image)) })
	}
	rig.Check(t, fetches.Wait())
	return time.Since(start)
}

func fetch(client *http.Client, url string) error {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", `multipart/related; type="application/dicom"; transfer-syntax=*`)
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

// timePython gives the script the list of images, so its time has no listing in it. Nor does it store anything.
func timePython(t testing.TB, pacs *testrig.Orthanc, images []held, templates []*template) time.Duration {
	var list strings.Builder
	for _, image := range images {
		fmt.Fprintln(&list, image.wadoPath)
	}
	args := []string{
		strings.TrimPrefix(pacs.URL, "http://"),
		testrig.WriteFile(t, t.TempDir(), "paths", []byte(list.String())),
	}
	// The largest sample of each syntax comes last, and so decides its decoder.
	for _, tp := range slices.Compact(slices.Clone(templates)) {
		args = append(args, tp.path)
	}
	return peer.Run[time.Duration](peer.Train(t, corpus.IRMA(t, trainingImages)), peerScript, args...)
}

// install returns the nodes of an installation, which have not been started.
func install(t testing.TB, build served.Build, site string, pacs *testrig.Orthanc) (nodes []*served.Akin) {
	tables := fmt.Sprintf("[archives.main]\nkind = 'orthanc'\nurl = %q\n", pacs.URL)
	if site != "SQLite" {
		tables += fmt.Sprintf("[database]\nurl = %q\n", testrig.StartPostgres(t).URL)
		tables += akintest.StartNATS(t).Config()
	}
	nodes = append(nodes, build.Install(t, tables))
	if site == "cluster" {
		nodes = append(nodes, build.Install(t, tables))
	}
	return nodes
}

// timeBackfill returns the time from the start of the nodes until every image is tagged and can be searched for,
// and the nodes' processor time for each image.
func timeBackfill(t testing.TB, nodes []*served.Akin, images []held) (elapsed, cpu time.Duration) {
	start := time.Now()
	for _, node := range nodes {
		node.Serve()
	}
	last := nodes[len(nodes)-1]
	for last.Indexed() < len(images) {
		time.Sleep(time.Second / 4)
	}
	uid := path.Base(images[len(images)-1].wadoPath)
	found := akintest.Call[api.Results](last.Akin, "GET /instances/"+uid+"/similar", nil)
	elapsed = time.Since(start)
	if len(found.Results) == 0 || last.Record(uid).Annotation == nil {
		t.Fatal("the last image has no similar cases, or no tag")
	}

	for _, node := range nodes {
		cpu += rig.ProcessTime(t, node.Process.PID())
		node.Process.Stop(os.Interrupt)
	}
	return elapsed, cpu / time.Duration(len(images))
}

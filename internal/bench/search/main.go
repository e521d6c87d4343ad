// Command search times the index beside FAISS, on keys derived from real radiographs, and checks its recall.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"time"

	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/search"
)

var (
	size    = flag.Int("size", 1_000_000, "how many keys")
	growth  = flag.Int("growth", 10, "time Akin again with so many times the keys; 1 for not")
	hnsw    = flag.Int("hnsw", 1_000_000, "the most keys that HNSW gets, as it is slow to build")
	queries = flag.Int("queries", 100, "how many queries")
	copies  = flag.Int("copies", 8, "how many variations of each image are described")
)

//go:embed peer.py
var peerScript string

const k = 10

type result struct {
	rig.Times
	Name       string
	Keys       int
	Build      time.Duration
	Recall     float64
	Exhaustive bool
}

func (r result) print() {
	rig.Row(r.Name, r.Keys, fmt.Sprintf("%.1f", r.Build.Seconds()),
		rig.Median(r.Wall), rig.Percentile(r.Wall, 99), rig.Median(r.CPU), fmt.Sprintf("%.3f", r.Recall))
}

func main() { rig.Main(run) }

func run(t testing.TB) {
	source := corpus.DescribeKeys(t, *copies)
	asked := make([]radiograph.Key, min(*queries, len(source.Queries)))
	for i := range asked {
		asked[i] = source.Queries[i*len(source.Queries)/len(asked)]
	}
	keys := source.First(*size)
	fmt.Printf("%d queries. Their median distance to the nearest key is %d among the %d described keys, and %d among all.\n",
		len(asked), gap(asked, source.Described), len(source.Described), gap(asked, keys))

	rig.Table("index", "keys", "build, s", "median, ms", "p99, ms", "CPU, ms", "recall")
	top, shortlist := measure(keys, asked)
	top.print()
	shortlist.print()
	dir := t.TempDir()
	var fastest result
	for _, peer := range rig.Python[[]result](t, peerScript, write(t, dir, "keys", keys), write(t, dir, "queries", asked), strconv.Itoa(*hnsw)) {
		peer.Name = "FAISS " + peer.Name
		peer.print()
		if peer.Exhaustive && (fastest.Wall == nil || rig.Median(peer.Wall) < rig.Median(fastest.Wall)) {
			fastest = peer
		}
	}
	larger := top
	if *growth > 1 {
		debug.FreeOSMemory()
		larger, shortlist = measure(source.First(*size**growth), asked)
		larger.print()
		shortlist.print()
	}

	ratio := func(a, b result) float64 { return float64(rig.Median(a.Wall)) / float64(rig.Median(b.Wall)) }
	rig.Table("", "measured", "target")
	rig.Row("times as fast as "+fastest.Name, fmt.Sprintf("%.1f", ratio(fastest, top)), rig.Target("at least 2", ratio(fastest, top) >= 2))
	rig.Row("recall of the top 10", fmt.Sprintf("%.3f", top.Recall), rig.Target("at least 0.99", top.Recall >= 0.99))
	if *growth > 1 {
		rig.Row(fmt.Sprintf("times the time for %d times the keys", *growth), fmt.Sprintf("%.1f", ratio(larger, top)),
			rig.Target(fmt.Sprint("at most ", *growth), ratio(larger, top) <= float64(*growth)))
	}
}

// measure times the top 10, and the longer shortlist that the service asks for.
func measure(keys, asked []radiograph.Key) (top, shortlist result) {
	start := time.Now()
	index, _ := search.Build(func(put func(*search.Entry)) error {
		var e search.Entry
		for i := range keys {
			e.ID, e.Key = int64(i), keys[i]
			put(&e)
		}
		return nil
	})
	built := time.Since(start)
	truth := make([][]int, len(asked))
	_ = corpus.Each(len(asked), func(i int) error { truth[i] = corpus.Nearest(&asked[i], keys, tagger.Shortlist); return nil })
	ask := func(n int) result {
		r := result{Name: fmt.Sprint("Akin, top ", n), Keys: len(keys), Build: built}
		for i := range asked {
			var ids []int64
			r.Add(func() { ids = index.Nearest(&asked[i], search.Filter{}, n) })
			for _, id := range ids {
				if slices.Contains(truth[i][:n], int(id)) {
					r.Recall += 1 / float64(n*len(asked))
				}
			}
		}
		return r
	}
	return ask(k), ask(tagger.Shortlist)
}

// gap is the median distance from a query to its nearest key. Near-duplicates would make it small.
func gap(asked, keys []radiograph.Key) uint32 {
	gaps := make([]uint32, len(asked))
	for i := range asked {
		radiograph.KeyDistances(&asked[i], keys[corpus.Nearest(&asked[i], keys, 1)[0]:][:1], gaps[i:])
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

func write(t testing.TB, dir, name string, keys []radiograph.Key) string {
	data := make([]byte, 0, len(keys)*len(radiograph.Key{}))
	for i := range keys {
		data = append(data, keys[i][:]...)
	}
	return testrig.WriteFile(t, dir, name, data)
}

// Command search times the index beside FAISS, on keys derived from real radiographs, and checks its recall.
//
// The keys begin as those of cropped, tilted and re-toned copies of four fifths of the IRMA and UNIFESP radiographs.
// More are mixed from neighbourhoods of 64 of those, which keeps each neighbourhood's mean and covariance. The queries
// are the other fifth, asked one at a time. Recall is against the exact answer: by L1 distance for Akin, and by
// Euclidean distance, its fastest, for FAISS. IVF and HNSW are widened until their recall is 0.99.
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
	"example.com/akin/sidecar/radiographs/index"
	"example.com/akin/sidecar/record"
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

// k is the number of results by which the indexes are compared.
const k = 10

// result is the measurement of one index. peer.py prints its own in this form, as JSON.
type result struct {
	rig.Times
	Name   string
	Keys   int
	Build  time.Duration
	Recall float64
	// Exhaustive tells that the index compares the query with every entry.
	Exhaustive bool
}

func (r result) print() {
	build := fmt.Sprintf("%.1f", r.Build.Seconds())
	recall := fmt.Sprintf("%.3f", r.Recall)
	rig.Row(r.Name, r.Keys, build, rig.Median(r.Wall), rig.Percentile(r.Wall, 99), rig.Median(r.CPU), recall)
}

// timeRatio returns how many times as long a's median query takes as b's.
func timeRatio(a, b result) float64 {
	return float64(rig.Median(a.Wall)) / float64(rig.Median(b.Wall))
}

func main() { rig.Main(run) }

func run(t testing.TB) {
	source := corpus.DescribeKeys(t, *copies)
	asked := make([]radiograph.Key, min(*queries, len(source.Queries)))
	for i := range asked {
		asked[i] = source.Queries[i*len(source.Queries)/len(asked)]
	}
	keys := source.First(*size)
	fmt.Printf(
		"%d queries. Their median distance to the nearest key is %d among the %d described keys, and %d among all.\n",
		len(asked), medianGap(asked, source.Described), len(source.Described), medianGap(asked, keys))

	rig.Table("index", "keys", "build, s", "median, ms", "p99, ms", "CPU, ms", "recall")
	top := measureAkin(keys, asked)
	fastestPeer := measureFAISS(t, keys, asked)
	var larger result
	if *growth > 1 {
		debug.FreeOSMemory()
		largerSize := *size * *growth
		larger = measureAkin(source.First(largerSize), asked)
	}

	rig.Table("", "measured", "target")
	speedup := timeRatio(fastestPeer, top)
	rig.Row("times as fast as "+fastestPeer.Name, fmt.Sprintf("%.1f", speedup), rig.Target("at least 2", speedup >= 2))
	rig.Row("recall of the top 10", fmt.Sprintf("%.3f", top.Recall), rig.Target("at least 0.99", top.Recall >= 0.99))
	if *growth > 1 {
		slowdown := timeRatio(larger, top)
		name := fmt.Sprintf("times the time for %d times the keys", *growth)
		target := rig.Target(fmt.Sprint("at most ", *growth), slowdown <= float64(*growth))
		rig.Row(name, fmt.Sprintf("%.1f", slowdown), target)
	}
}

// measureAkin prints a row for the top k, and one for the longer shortlist that the service asks for.
// It returns the first.
func measureAkin(keys, asked []radiograph.Key) result {
	start := time.Now()
	x, _ := index.Build(func(put func(record.Facets, *radiograph.Key)) error {
		for i := range keys {
			put(record.Facets{Instance: int64(i)}, &keys[i])
		}
		return nil
	})
	built := time.Since(start)

	truth := make([][]int, len(asked))
	_ = corpus.Each(len(asked), func(i int) error {
		truth[i] = corpus.Nearest(&asked[i], keys, tagger.Shortlist)
		return nil
	})
	ask := func(n int) result {
		r := result{Name: fmt.Sprint("Akin, top ", n), Keys: len(keys), Build: built}
		for i := range asked {
			var ids []int64
			r.Add(func() { ids = x.Nearest(&asked[i], record.Filter{}, n) })
			for _, id := range ids {
				if slices.Contains(truth[i][:n], int(id)) {
					r.Recall += 1 / float64(n*len(asked))
				}
			}
		}
		return r
	}
	top := ask(k)
	shortlist := ask(tagger.Shortlist)
	top.print()
	shortlist.print()
	return top
}

// measureFAISS prints a row for each of FAISS's indexes, and returns the fastest of those that are exhaustive.
func measureFAISS(t testing.TB, keys, asked []radiograph.Key) (fastest result) {
	dir := t.TempDir()
	keysFile := writeKeys(t, dir, "keys", keys)
	queriesFile := writeKeys(t, dir, "queries", asked)
	for _, peer := range rig.Python[[]result](t, peerScript, keysFile, queriesFile, strconv.Itoa(*hnsw)) {
		peer.Name = "FAISS " + peer.Name
		peer.print()
		if !peer.Exhaustive {
			continue
		}
		if fastest.Wall == nil || rig.Median(peer.Wall) < rig.Median(fastest.Wall) {
			fastest = peer
		}
	}
	return fastest
}

// medianGap returns the median distance from a query to its nearest key. Near-duplicates would make it small.
func medianGap(asked, keys []radiograph.Key) uint32 {
	gaps := make([]uint32, len(asked))
	for i := range asked {
		nearest := corpus.Nearest(&asked[i], keys, 1)[0]
		radiograph.KeyDistances(&asked[i], keys[nearest:nearest+1], gaps[i:])
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

// writeKeys writes keys to a file, one after another, and returns its path.
func writeKeys(t testing.TB, dir, name string, keys []radiograph.Key) string {
	data := make([]byte, 0, len(keys)*len(radiograph.Key{}))
	for i := range keys {
		data = append(data, keys[i][:]...)
	}
	return testrig.WriteFile(t, dir, name, data)
}

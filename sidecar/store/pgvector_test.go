package store

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"testing"

	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/record"
)

var graphKeys = flag.Int("keys", 5000, "the number of keys on which the recall of the graph is measured")

const (
	// wanted is the length of each result, and best is that of its start, whose recall is measured too.
	wanted = tagger.Shortlist
	best   = 10

	queriesPerFilter = 30
	leastRecall      = 0.95
)

// keyedInstance is a saved instance with its key.
type keyedInstance struct {
	facets record.Facets
	key    radiograph.Key
}

// saveKeys saves a radiograph for each key. Its archive is the number of the nearest centre. So the archive follows
// the image's looks, as a code does, and a filter on it leaves out whole neighbourhoods.
func saveKeys(t *testing.T, s *Store, keys, centres []radiograph.Key) []keyedInstance {
	var saved []keyedInstance
	update(t, s, func(ctx context.Context, tx *Tx) {
		for n, key := range keys {
			i := newInstance(fmt.Sprint(n), record.Radiograph, "")
			i.Archive = fmt.Sprint(corpus.Nearest(&key, centres, 1)[0])
			i.Modality = []string{"CR", "DX"}[n%2]
			i.StudyDate = fmt.Sprintf("%d0101", 2000+n/2%20)
			must(t, tx.SaveInstance(ctx, i, &key))
			saved = append(saved, keyedInstance{facets: i.Facets(), key: key})
		}
	})
	return saved
}

// exactNearest finds the right answer without the database.
func exactNearest(saved []keyedInstance, query *radiograph.Key, filter record.Filter) []int64 {
	var ids []int64
	var keys []radiograph.Key
	for _, i := range saved {
		if filter.Admits(i.facets) {
			ids = append(ids, i.facets.Instance)
			keys = append(keys, i.key)
		}
	}
	var nearest []int64
	for _, n := range corpus.Nearest(query, keys, wanted) {
		nearest = append(nearest, ids[n])
	}
	return nearest
}

// countAmong returns how many of the IDs were found.
func countAmong(ids, found []int64) int {
	var n int
	for _, id := range ids {
		if slices.Contains(found, id) {
			n++
		}
	}
	return n
}

// The test calls the walk itself, so that no comparison of every key can answer in its place.
func TestFilteredGraphFindsWhatTheExactScanDoes(t *testing.T) {
	testrig.Slow(t)
	ctx := t.Context()
	keys := corpus.DescribeKeys(t, 1)
	source := openSQLite(t)
	saved := saveKeys(t, source, keys.First(*graphKeys), keys.Described[:8])
	graph := openPostgres(t, testrig.StartPostgres(t).URL)
	_, err := Transfer(ctx, source, graph, func() error { return nil })
	must(t, err)
	must(t, graph.exec(ctx, `ANALYZE`))

	cases := []struct {
		name      string
		filter    record.Filter
		mayGiveUp bool
	}{
		{name: "all"},
		{name: "a half", filter: record.Filter{Header: modalities("DX")}},
		{name: "a fifth", filter: record.Filter{From: "20160101"}},
		{name: "some looks", filter: record.Filter{Archives: []string{"0", "1"}}, mayGiveUp: true},
		{name: "other looks", filter: record.Filter{Archives: []string{"2", "3", "4"}}, mayGiveUp: true},
		{name: "the remaining looks", filter: record.Filter{Archives: []string{"5", "6", "7"}}, mayGiveUp: true},
		{name: "a fortieth", filter: record.Filter{From: "20190101", Header: modalities("DX")}, mayGiveUp: true},
	}
	for _, c := range cases {
		var answered, found, foundOfBest int
		for n := range queriesPerFilter {
			query := &keys.Queries[n*len(keys.Queries)/queriesPerFilter]
			want := exactNearest(saved, query, c.filter)
			ids, err := graph.walkGraph(ctx, query, c.filter, wanted)
			must(t, err)
			if ids == nil {
				expect(t, got(graph.NearestVectors(ctx, query, c.filter, wanted)), want)
				continue
			}
			answered++
			found += countAmong(want, ids)
			foundOfBest += countAmong(want[:best], ids)
		}
		if answered == 0 && c.mayGiveUp {
			t.Logf("%s: the graph gave up, and comparing every key found all", c.name)
			continue
		}
		recall := float64(found) / float64(answered*wanted)
		recallOfBest := float64(foundOfBest) / float64(answered*best)
		t.Logf("%s: the graph answered %d of %d queries", c.name, answered, queriesPerFilter)
		t.Logf("%s: recall is %.3f of %d, and %.3f of %d", c.name, recall, wanted, recallOfBest, best)
		if answered < queriesPerFilter && !c.mayGiveUp {
			t.Errorf("%s: the graph gave up", c.name)
		}
		if min(recall, recallOfBest) < leastRecall {
			t.Errorf("%s: too few were found", c.name)
		}
	}

	testrig.Eventually(t, "PostgreSQL to tell that every walk used the graph", func() bool {
		const query = `SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname = 'search_vectors_graph'`
		scans, err := queryValue[int](ctx, graph.Queries, query)
		must(t, err)
		return scans >= len(cases)*queriesPerFilter
	})
}

package store

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/search"
)

var graphKeys = flag.Int("keys", 5000, "the number of keys on which the recall of the graph is measured")

// It calls the walk itself, so that no comparison of every key can answer in its place.
func TestFilteredGraphFindsWhatTheExactScanDoes(t *testing.T) {
	testrig.Slow(t)
	const wanted, queries = tagger.Shortlist, 30
	keys, ctx := corpus.DescribeKeys(t, 1), t.Context()
	exact, graph := openSQLite(t), openPostgres(t, testrig.StartPostgres(t).URL)
	// The archive follows the image's looks, as a code does, so that its filter leaves out whole neighbourhoods.
	centres := keys.Described[:8]
	must(t, exact.Update(ctx, func(tx *Tx) error {
		for n, key := range keys.First(*graphKeys) {
			i := &Instance{
				Archive: fmt.Sprint(corpus.Nearest(&key, centres, 1)[0]), Kind: intake.Radiograph, SignatureVersion: radiograph.SignatureVersion,
				Modality: []string{"CR", "DX"}[n%2], StudyDate: fmt.Sprint(2000+n/2%20, "0101"),
			}
			i.SOPInstanceUID = fmt.Sprint(n)
			var signature Signature
			signature.Signature.Key = key
			must(t, tx.Save(ctx, i, signature))
		}
		return nil
	}))
	_, err := Transfer(ctx, exact, graph, func() error { return nil })
	must(t, err, graph.exec(ctx, `ANALYZE`))

	var walks int
	for _, c := range []struct {
		name      string
		filter    search.Filter
		mayGiveUp bool
	}{
		{"all", search.Filter{}, false},
		{"a half", search.Filter{Modalities: []string{"DX"}}, false},
		{"a fifth", search.Filter{From: "20160101"}, false},
		{"some looks", search.Filter{Archives: []string{"0", "1"}}, true},
		{"other looks", search.Filter{Archives: []string{"2", "3", "4"}}, true},
		{"the remaining looks", search.Filter{Archives: []string{"5", "6", "7"}}, true},
		{"a fortieth", search.Filter{From: "20190101", Modalities: []string{"DX"}}, true},
	} {
		var walked, found, foundFirst int
		for n := range queries {
			query := &keys.Queries[n*len(keys.Queries)/queries]
			want, err1 := exact.Nearest(ctx, query, c.filter, wanted)
			ids, err2 := graph.walkGraph(ctx, query, c.filter, wanted)
			must(t, err1, err2)
			if walks++; ids == nil {
				expect(t, got(graph.Nearest(ctx, query, c.filter, wanted)), want)
				continue
			}
			walked++
			for rank, id := range want {
				if slices.Contains(ids, id) {
					if found++; rank < 10 {
						foundFirst++
					}
				}
			}
		}
		if walked == 0 && c.mayGiveUp {
			t.Logf("%s: the graph gave up, and comparing every key found all", c.name)
			continue
		}
		recall, first := float64(found)/float64(walked*wanted), float64(foundFirst)/float64(walked*10)
		t.Logf("%s: the graph answered %d of %d queries, with recall %.3f of %d and %.3f of 10", c.name, walked, queries, recall, wanted, first)
		if (walked < queries && !c.mayGiveUp) || min(recall, first) < 0.95 {
			t.Errorf("%s: too few were found", c.name)
		}
	}
	testrig.Eventually(t, "PostgreSQL to tell that every walk used the graph", func() bool {
		scans, err := scalar[int](ctx, graph.Queries, `SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname = 'search_vectors_graph'`)
		must(t, err)
		return scans >= walks
	})
}

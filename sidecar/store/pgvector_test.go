package store

import (
	"fmt"
	"slices"
	"testing"

	"example.com/akin/features/radiograph"
	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/search"
)

func TestFilteredGraphFindsWhatTheExactScanDoes(t *testing.T) {
	testrig.Slow(t)
	const stored, wanted, queries = 5000, 100, 15
	keys, ctx := corpus.DescribeKeys(t, 1), t.Context()
	exact, graph := openSQLite(t), openPostgres(t, testrig.StartPostgres(t).URL)
	// The archive follows the image's looks, as a code does, so that its filter leaves out whole neighbourhoods.
	centres := keys.Described[:8]
	must(t, exact.Update(ctx, func(tx *Tx) error {
		for n, key := range keys.First(stored) {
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
	must(t, err)

	for _, c := range []struct {
		name   string
		filter search.Filter
		narrow int
	}{
		{"all", search.Filter{}, 0},
		{"a half", search.Filter{Modalities: []string{"DX"}}, 0},
		{"a tenth", search.Filter{From: "20180101"}, 0},
		{"some looks", search.Filter{Archives: []string{"0", "1"}}, 0},
		{"too few for the graph", search.Filter{From: "20190101", Modalities: []string{"DX"}}, 0},
		{"narrow", search.Filter{From: "20180101"}, narrowFilter},
	} {
		graph.postgres.narrow = c.narrow
		var found, foundFirst int
		for n := range queries {
			query := &keys.Queries[n*len(keys.Queries)/queries]
			want, err1 := exact.Nearest(ctx, query, c.filter, wanted)
			ids, err2 := graph.Nearest(ctx, query, c.filter, wanted)
			must(t, err1, err2)
			for rank, id := range want {
				if slices.Contains(ids, id) {
					if found++; rank < 10 {
						foundFirst++
					}
				}
			}
		}
		recall, first := float64(found)/(queries*wanted), float64(foundFirst)/(queries*10)
		if t.Logf("%s: recall %.3f of %d, %.3f of 10", c.name, recall, wanted, first); min(recall, first) < 0.95 || (c.narrow > 0 && recall < 1) {
			t.Errorf("%s: too few were found", c.name)
		}
	}
	testrig.Eventually(t, "PostgreSQL to tell that the graph was used", func() bool {
		used, err := scalar[bool](ctx, graph.Queries, `SELECT idx_scan > 0 FROM pg_stat_user_indexes WHERE indexrelname = 'search_vectors_graph'`)
		must(t, err)
		return used
	})
}

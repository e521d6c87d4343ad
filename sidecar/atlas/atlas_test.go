package atlas

import (
	"context"
	"fmt"
	"testing"
	"time"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/phantom"
	"example.com/akin/sidecar/findings"
	"example.com/akin/sidecar/search"
	"example.com/akin/sidecar/store"
)

// history is a source whose nth revision is its nth entry.
type history []*store.Revised

func (h history) CervigramRevision(context.Context) (int64, error) { return int64(len(h)), nil }

func (h history) RevisedCervigrams(_ context.Context, after int64, _ bool, visit func(*store.Revised) error) error {
	for _, r := range h[after:] {
		if err := visit(r); err != nil {
			return err
		}
	}
	return nil
}

// generate makes n cases, from up to 10,000 markings, with the colours and textures of so many drawn photographs.
func generate(t testing.TB, n, drawn int) (h history, query cervigram.Signature) {
	var looks []cervigram.Key
	var appearances []cervigram.Appearance
	for seed := range drawn {
		photograph, m := phantom.New(uint64(seed))
		var err error
		if query, err = cervigram.Describe(photograph, phantom.Size, m); err != nil {
			t.Fatal(err)
		}
		looks, appearances = append(looks, cervigram.Look(photograph)), append(appearances, query.Regions[0].Appearance)
	}
	signatures := make([][]byte, min(n, 10_000))
	for id := range signatures {
		m := phantom.Marking(uint64(id + 1000))
		frame, _ := m.Frame(phantom.Size)
		var s cervigram.Signature
		for _, region := range m.Regions {
			s.Regions = append(s.Regions, cervigram.RegionSignature{Type: region.Type, Place: frame.Place(region), Appearance: appearances[id%drawn]})
		}
		var err error
		if signatures[id], err = s.MarshalBinary(); err != nil {
			t.Fatal(err)
		}
	}
	for id := int64(1); id <= int64(n); id++ {
		stored := signatures[int(id)%len(signatures)]
		h = append(h, &store.Revised{
			Instance: id, Look: looks[int(id)%drawn][:], Class: search.Class{Archive: "main"}, Patient: fmt.Sprint(`main\`, id),
			Context: store.Context{Findings: findings.Findings{Swede: new(int(id % 11))}}, Markings: []*store.Marking{{ID: id, Signature: stored}},
		})
	}
	return h, query
}

func TestChangesByAnotherProcessReachTheNextSearch(t *testing.T) {
	h, query := generate(t, 3, 1)
	var a Atlas
	check := func(f Filter, regions, looks int) {
		t.Helper()
		byRegion, err1 := a.Regions(t.Context(), h, cervigram.ByRegion(query.Regions[0]), f)
		byLook, err2 := a.Looks(t.Context(), h, new(cervigram.Key), 10, f)
		if len(byRegion) != regions || len(byLook) != looks || err1 != nil || err2 != nil {
			t.Errorf("at revision %d, %d regions and %d looks: %v, %v", len(h), len(byRegion), len(byLook), err1, err2)
		}
	}
	check(Filter{}, 3, 3)
	proposed := *h[1]
	proposed.Markings = []*store.Marking{{ID: 9, Proposal: true, Signature: h[1].Markings[0].Signature}}
	h = append(h, &store.Revised{Instance: 1}, &proposed)
	check(Filter{}, 1, 2)
	check(Filter{Proposals: true}, 2, 2)
	check(Filter{Filter: search.Filter{Archives: []string{}}}, 0, 0)
}

func BenchmarkSearch100k(b *testing.B) {
	h, query := generate(b, 100_000, 50)
	var a Atlas
	f := Filter{Filter: search.Filter{NotPatients: []string{`main\77777`}}, Findings: findings.Filter{MinSwede: new(1)}}
	weighted := func(q cervigram.Query) func() ([]Hit, error) {
		q.K, q.Weights = 22, cervigram.Cues{Location: 2, Colour: 1, Texture: 1, Size: 0.5}
		return func() ([]Hit, error) { return a.Regions(b.Context(), h, q, f) }
	}
	for name, find := range map[string]func() ([]Hit, error){
		"region": weighted(cervigram.ByRegion(query.Regions[0])), "case": weighted(cervigram.ByCase(query)),
		"look": func() ([]Hit, error) { return a.Looks(b.Context(), h, (*cervigram.Key)(h[0].Look), 22, f) },
	} {
		if hits, err := find(); err != nil || len(hits) != 22 {
			b.Fatal(len(hits), err)
		}
		b.Run(name, func(b *testing.B) {
			best := time.Hour // on a busy machine the mean says little
			for b.Loop() {
				start := time.Now()
				_, _ = find()
				best = min(best, time.Since(start))
			}
			b.ReportMetric(best.Seconds()*1000, "best-ms")
		})
	}
}

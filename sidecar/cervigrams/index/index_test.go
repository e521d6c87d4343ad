package index

import (
	"fmt"
	"testing"
	"time"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/phantom"
	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/record"
)

// generate makes n cervigrams, and a query. They share up to 10,000 markings, and the colours and textures of a
// few drawn photographs.
func generate(t testing.TB, n, drawn int) (entries []*record.CervigramEntry, query cervigram.Signature) {
	var looks []cervigram.Key
	var appearances []cervigram.Appearance
	for seed := range drawn {
		picture, m := phantom.New(uint64(seed))
		var err error
		query, err = cervigram.Describe(picture, phantom.Size, m)
		if err != nil {
			t.Fatal(err)
		}
		looks = append(looks, cervigram.Look(picture))
		appearances = append(appearances, query.Regions[0].Appearance)
	}

	signatures := make([][]byte, min(n, 10_000))
	for i := range signatures {
		signatures[i] = storedSignature(t, phantom.Marking(uint64(i+1000)), appearances[i%drawn])
	}

	for i := 1; i <= n; i++ {
		id := int64(i)
		entries = append(entries, &record.CervigramEntry{
			Facets: record.Facets{
				Instance: id,
				Class:    record.Class{Profile: record.Profile{Archive: "main"}},
				Patient:  fmt.Sprint(`main\`, id),
			},
			Look:            looks[i%drawn][:],
			ClinicalContext: record.ClinicalContext{Findings: record.Findings{Swede: new(i % 11)}},
			Markings:        []*record.Marking{{ID: id, Signature: signatures[i%len(signatures)]}},
		})
	}
	return entries, query
}

// storedSignature returns the encoded signature of a marking whose regions all have one appearance.
func storedSignature(t testing.TB, m cervigram.Marking, appearance cervigram.Appearance) []byte {
	frame, _ := m.Frame(phantom.Size)
	var signature cervigram.Signature
	for _, region := range m.Regions {
		described := cervigram.RegionSignature{Type: region.Type, Place: frame.Place(region), Appearance: appearance}
		signature.Regions = append(signature.Regions, described)
	}
	stored, err := signature.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

func put(t testing.TB, x *Index, entries ...*record.CervigramEntry) {
	t.Helper()
	for _, entry := range entries {
		if err := x.Put(entry); err != nil {
			t.Fatal(err)
		}
	}
}

func TestChangesReachTheNextSearch(t *testing.T) {
	entries, query := generate(t, 3, 1)
	x := New(cervigram.Polar)
	check := func(f Filter, regions, looks int) {
		t.Helper()
		byRegion, err := x.NearestRegions(cervigram.ByRegion(query.Regions[0]), f)
		if err != nil {
			t.Fatal(err)
		}
		byLook := x.NearestLooks(new(cervigram.Key), 10, f)
		if len(byRegion) != regions || len(byLook) != looks {
			t.Errorf("%d regions and %d looks, want %d and %d", len(byRegion), len(byLook), regions, looks)
		}
	}
	put(t, x, entries...)
	check(Filter{}, 3, 3)

	removed := &record.CervigramEntry{Facets: record.Facets{Instance: 1}}
	proposed := *entries[1]
	proposed.Markings = []*record.Marking{{ID: 9, Proposal: true, Signature: entries[1].Markings[0].Signature}}
	put(t, x, removed, &proposed)
	check(Filter{}, 1, 2)
	check(Filter{Proposals: true}, 2, 2)
	check(Filter{Filter: record.Filter{Archives: []string{}}}, 0, 0)
	check(Filter{Filter: record.Filter{From: "20200101"}}, 0, 0)
	check(Filter{Filter: record.Filter{NotPatients: []string{`main\3`}}}, 0, 1)
}

func BenchmarkSearch100k(b *testing.B) {
	const k = 22
	entries, query := generate(b, 100_000, 50)
	x := New(cervigram.Polar)
	put(b, x, entries...)
	f := Filter{
		Filter:   record.Filter{NotPatients: []string{`main\77777`}},
		Findings: findings.Filter{MinSwede: new(1)},
	}
	weighted := func(q cervigram.Query) func() []Hit {
		q.K = k
		q.Weights = cervigram.Cues{Location: 2, Colour: 1, Texture: 1, Size: 0.5}
		return func() []Hit {
			hits, err := x.NearestRegions(q, f)
			if err != nil {
				b.Error(err)
			}
			return hits
		}
	}
	for name, find := range map[string]func() []Hit{
		"region": weighted(cervigram.ByRegion(query.Regions[0])),
		"case":   weighted(cervigram.ByCase(query)),
		"look":   func() []Hit { return x.NearestLooks((*cervigram.Key)(entries[0].Look), k, f) },
	} {
		if hits := find(); len(hits) != k {
			b.Fatalf("%s: %d hits", name, len(hits))
		}
		b.Run(name, func(b *testing.B) {
			// On a busy machine the best time says more than the mean.
			best := time.Hour
			for b.Loop() {
				start := time.Now()
				find()
				best = min(best, time.Since(start))
			}
			b.ReportMetric(best.Seconds()*1000, "best-ms")
		})
	}
}

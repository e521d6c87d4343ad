package index

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

// A population draws keys that vary as radiographs' do: along a few directions much, and along all a little.
type population [][keyLen]float32

func newPopulation(r *rand.Rand) population {
	p := make(population, 4096)
	for direction := range 96 {
		var axis [keyLen]float32
		for d := range axis {
			axis[d] = float32(r.NormFloat64() * 8 / math.Pow(float64(direction+1), 0.5))
		}
		for i := range p {
			weight := float32(r.NormFloat64())
			for d, v := range &axis {
				p[i][d] += weight * v
			}
		}
	}
	return p
}

func (p population) draw(r *rand.Rand) (key radiograph.Key) {
	a, b, c := &p[r.IntN(len(p))], &p[r.IntN(len(p))], &p[r.IntN(len(p))]
	for d := range key {
		key[d] = byte(min(max(int(128+a[d]+b[d]-c[d]), 0), 255))
	}
	return key
}

// checkRecall compares an index's ten nearest with those of a scan of all its keys.
func checkRecall(t *testing.T, x *Index, r *rand.Rand, p population, filter record.Filter, want float64) {
	t.Helper()
	const queries = 50
	// Without sketches, an index compares every key.
	exact := &Index{blocks: x.blocks, numbering: x.numbering, seed: x.seed}
	found := 0
	for range queries {
		query := p.draw(r)
		got := x.Nearest(&query, filter, 100)
		for _, id := range exact.Nearest(&query, filter, 10) {
			if slices.Contains(got[:10], id) {
				found++
			}
		}
	}
	recall := float64(found) / (10 * queries)
	if recall < want {
		t.Errorf("%+v: recall %.3f, want %.2f", filter, recall, want)
	}
}

func TestSketchesLoseNoNeighboursAsTheIndexChanges(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	first, second := newPopulation(r), newPopulation(r)
	draw := func(p population, id int64) (record.Facets, *radiograph.Key) {
		modality := "CR"
		if id%100 == 0 {
			modality = "MG"
		}
		key := p.draw(r)
		return record.Facets{Instance: id, Class: classOf("", modality, irma.Unknown)}, &key
	}
	x, _ := Build(func(put func(record.Facets, *radiograph.Key)) error {
		for id := range int64(sketchFrom) {
			put(draw(first, 3*blockSize+id)) // The first blocks are missing.
		}
		return nil
	})
	fitted := x.sketches
	if fitted == nil {
		t.Fatal("a large index has no sketches")
	}
	checkRecall(t, x, r, first, record.Filter{}, 0.99)
	checkRecall(t, x, r, first, record.Filter{Header: onlyModality("MG")}, 1)

	// These IDs fall in a missing block, on a slot that is taken, and in a new block.
	for _, id := range []int64{1, 4 * blockSize, 2 * sketchFrom} {
		facets, key := draw(first, id)
		x.Put(facets, key)
		if got := x.Nearest(key, record.Filter{}, 1); got[0] != id {
			t.Errorf("entry %d is not the nearest to itself: %v", id, got)
		}
		x.Remove(id)
		if got := x.Nearest(key, record.Filter{}, 10); len(got) != 10 || slices.Contains(got, id) {
			t.Errorf("after the removal of %d: %v", id, got)
		}
	}

	var searching sync.WaitGroup
	searching.Go(func() {
		for range 200 {
			if got := x.Nearest(&radiograph.Key{}, record.Filter{}, 10); len(got) != 10 {
				t.Errorf("%d results during changes", len(got))
			}
		}
	})
	for id := range int64(sketchFrom * 6 / 10) {
		x.Put(draw(second, 3*blockSize+id))
	}
	searching.Wait()
	if x.sketches == fitted {
		t.Error("most keys are new, and the projection is not")
	}
	checkRecall(t, x, r, second, record.Filter{}, 0.99)
}

func TestIdenticalKeysCanBeSketched(t *testing.T) {
	x, _ := Build(func(put func(record.Facets, *radiograph.Key)) error {
		for id := range int64(sketchFrom) {
			put(record.Facets{Instance: id}, &radiograph.Key{})
		}
		return nil
	})
	if got := x.Nearest(&radiograph.Key{9}, record.Filter{}, 3); !slices.Equal(got, []int64{0, 1, 2}) {
		t.Errorf("got %v, want the oldest three", got)
	}
}

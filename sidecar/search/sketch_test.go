package search

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"example.com/akin/features/radiograph"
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
func checkRecall(t *testing.T, x *Index, r *rand.Rand, p population, filter Filter, want float64) {
	t.Helper()
	const queries = 50
	exact, found := &Index{blocks: x.blocks, classes: x.classes, seed: x.seed}, 0
	for range queries {
		query := p.draw(r)
		got := x.Nearest(&query, filter, 100)
		for _, id := range exact.Nearest(&query, filter, 10) {
			if slices.Contains(got[:10], id) {
				found++
			}
		}
	}
	if recall := float64(found) / (10 * queries); recall < want {
		t.Errorf("%+v: recall %.3f, want %.2f", filter, recall, want)
	}
}

func TestSketchesLoseNoNeighboursAsTheIndexChanges(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	first, second := newPopulation(r), newPopulation(r)
	entry := func(p population, id int64) *Entry {
		e := &Entry{ID: id, Key: p.draw(r), Class: Class{Modality: "CR"}}
		if id%100 == 0 {
			e.Modality = "MG"
		}
		return e
	}
	x, _ := Build(func(put func(*Entry)) error {
		for id := range int64(sketchFrom) {
			put(entry(first, 3*blockSize+id)) // the first blocks are missing
		}
		return nil
	})
	fitted := x.sketches
	if fitted == nil {
		t.Fatal("a large index has no sketches")
	}
	checkRecall(t, x, r, first, Filter{}, 0.99)
	checkRecall(t, x, r, first, Filter{Modalities: []string{"MG"}}, 1)

	for _, id := range []int64{1, 4 * blockSize, 2 * sketchFrom} { // a missing block, a taken place, a new block
		e := entry(first, id)
		x.Put(e)
		if got := x.Nearest(&e.Key, Filter{}, 1); got[0] != id {
			t.Errorf("entry %d is not the nearest to itself: %v", id, got)
		}
		x.Remove(id)
		if got := x.Nearest(&e.Key, Filter{}, 10); len(got) != 10 || slices.Contains(got, id) {
			t.Errorf("after the removal of %d: %v", id, got)
		}
	}

	var searching sync.WaitGroup
	searching.Go(func() {
		for range 200 {
			if got := x.Nearest(&radiograph.Key{}, Filter{}, 10); len(got) != 10 {
				t.Errorf("%d results during changes", len(got))
			}
		}
	})
	for id := range int64(sketchFrom * 6 / 10) {
		x.Put(entry(second, 3*blockSize+id))
	}
	searching.Wait()
	if x.sketches == fitted {
		t.Error("most keys are new, and the projection is not")
	}
	checkRecall(t, x, r, second, Filter{}, 0.99)
}

func TestIdenticalKeysCanBeSketched(t *testing.T) {
	x, _ := Build(func(put func(*Entry)) error {
		for id := range int64(sketchFrom) {
			put(&Entry{ID: id})
		}
		return nil
	})
	if got := x.Nearest(&radiograph.Key{9}, Filter{}, 3); !slices.Equal(got, []int64{0, 1, 2}) {
		t.Errorf("got %v, want the oldest three", got)
	}
}

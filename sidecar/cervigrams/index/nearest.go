package index

import (
	"cmp"
	"math"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/internal/simd"
)

// Hit is a cervigram that a search found. The result's ID is that of its marking, or 0 in a search by look.
type Hit struct {
	Instance int64
	cervigram.Result
}

// NearestRegions finds the markings that are nearest to a query, nearest first. A photograph may come once for each of
// its markings. The query's Method must be that of the index, and f takes the place of the query's own Filter.
func (x *Index) NearestRegions(q cervigram.Query, f Filter) ([]Hit, error) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	filter := x.compile(&f)
	q.Filter = func(id int64) bool {
		m := &x.markings[id]
		if m.proposal && !f.Proposals {
			return false
		}
		return filter.passes(&m.attributes)
	}
	results, err := x.regions.Search(q)
	if err != nil {
		return nil, err
	}
	hits := make([]Hit, len(results))
	for n, result := range results {
		hits[n] = Hit{Instance: x.markings[result.ID].instance, Result: result}
	}
	return hits, nil
}

// maxLookDistance is the distance between two looks that differ as much as they can in every byte.
const maxLookDistance = math.MaxUint8 * cervigram.KeyLength

// looksPerBlock is how many looks are compared at once. A list of all the distances would be garbage after each search.
const looksPerBlock = 1024

// NearestLooks finds the k photographs with the nearest overall look, marked or not, nearest first.
// Their distances are from 0 to 1.
func (x *Index) NearestLooks(look *cervigram.Key, k int, f Filter) []Hit {
	if k <= 0 {
		return nil
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	filter := x.compile(&f)
	var hits []Hit
	// Nothing that is farther than bound can be among the k nearest.
	bound := 1.0
	var buffer [looksPerBlock]uint32
	for first := 0; first < len(x.looks); first += looksPerBlock {
		looks := x.looks[first:min(first+looksPerBlock, len(x.looks))]
		distances := buffer[:len(looks)]
		simd.ByteDistances(distances, look, looks)
		for n := range distances {
			p := &x.photographs[first+n]
			distance := float64(distances[n]) / maxLookDistance
			if distance > bound || !filter.passes(&p.attributes) {
				continue
			}
			hits = append(hits, Hit{Instance: p.instance, Result: cervigram.Result{Distance: distance}})
			if len(hits) == 2*k {
				hits = keepNearest(hits, k)
				bound = hits[k-1].Distance
			}
		}
	}
	return keepNearest(hits, k)
}

// keepNearest sorts hits and returns the first k. Of two that are equally near, the older instance comes first.
func keepNearest(hits []Hit, k int) []Hit {
	slices.SortFunc(hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Instance, b.Instance))
	})
	return hits[:min(k, len(hits))]
}

package index

import (
	"math"
	"slices"

	"example.com/akin/features/radiograph"
	"example.com/akin/internal/simd"
	"example.com/akin/sidecar/record"
)

// Nearest returns the IDs of the n entries nearest to key that pass the filter, nearest first. The
// filter is applied before candidates are picked, so the narrower it is, the surer the answer.
func (x *Index) Nearest(key *radiograph.Key, filter record.Filter, n int) []int64 {
	if n <= 0 {
		return nil
	}
	x.mu.RLock()
	blocks := slices.Clone(x.blocks)
	classes := x.numbering.classTable
	sketches := x.sketches
	size := x.size
	x.mu.RUnlock()

	s := scan{lock: &x.mu, blocks: blocks, filter: x.compile(&filter, classes)}
	var matches []match
	if sketches == nil {
		s.measure = func(number int, distances []uint32) {
			radiograph.KeyDistances(key, blocks[number].keys[:], distances)
		}
		matches = s.nearest(n)
	} else {
		query := sketches.of(key)
		s.measure = func(number int, distances []uint32) {
			simd.SketchDistances(distances, &query, sketches.blocks[number][:])
		}
		matches = s.nearest(candidates(n, size))
		x.compareKeys(blocks, key, matches)
	}

	matches = least(matches, n)
	slices.Sort(matches)
	var ids []int64
	for _, m := range matches {
		ids = append(ids, m.id())
	}
	return ids
}

// candidates returns how many entries the sketches pick for n results, in an index of the given size.
//
// In a larger index, more unrelated entries have a nearer sketch than the true neighbours do. Their number grows
// more slowly than the size, since the true neighbours come nearer too.
func candidates(n, size int) int {
	const (
		perResult     = 30
		perRootOfSize = 3
	)
	return max(perResult*n, int(perRootOfSize*math.Sqrt(float64(size))))
}

// compareKeys replaces the distance of each match, which is that between sketches, by that between the keys.
func (x *Index) compareKeys(blocks []*block, key *radiograph.Key, matches []match) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	// The keys are scattered in memory. Copying a batch first lets the processor overlap the cache misses.
	const batchSize = 32
	var keys [batchSize]radiograph.Key
	var distances [batchSize]uint32
	for batch := range slices.Chunk(matches, batchSize) {
		for n, m := range batch {
			keys[n] = blocks[m.id()/blockSize].keys[m.id()%blockSize]
		}
		radiograph.KeyDistances(key, keys[:len(batch)], distances[:])
		for n, m := range batch {
			batch[n] = newMatch(distances[n], m.id())
		}
	}
}

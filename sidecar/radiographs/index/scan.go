package index

import (
	"math"
	"runtime"
	"slices"
	"sync"

	"example.com/akin/internal/simd"
)

const (
	// A sample takes one block in sampleStep, and no more than about sampleBlocks in all.
	sampleStep   = 16
	sampleBlocks = 32
	// blocksPerCore is the least work for which it is worth taking another core from ingest.
	blocksPerCore = 1024
	// noBound is above every distance.
	noBound = math.MaxUint32
)

// A scan measures the distance from one query to every entry.
type scan struct {
	// lock is the index's. It is taken for one block at a time, so that a long scan does not hold up ingest.
	lock   *sync.RWMutex
	blocks []*block
	filter *compiledFilter
	// measure sets the distance from the query to each slot of the block with that number.
	measure func(number int, distances []uint32)
}

// nearest returns, in no order, the n nearest entries that pass the filter.
//
// Testing an entry against the filter costs a cache miss. So nearest first estimates from a sample how far the n
// will reach, and tests only the entries that are nearer. An estimate that is too low costs a second pass, and does
// not change the answer.
func (s *scan) nearest(n int) []match {
	step := max(sampleStep, len(s.blocks)/sampleBlocks)
	// The sample should hold n/step of the n nearest. Half as many again, and ten more, allow for chance.
	wanted := n/step*3/2 + 10
	sampled := s.nearestInSome(step/2, step, wanted, noBound)
	if len(sampled) == wanted {
		bound := slices.Max(sampled).distance() + 1
		matches := s.nearestInAll(n, bound)
		if len(matches) == n {
			return matches
		}
	}
	return s.nearestInAll(n, noBound)
}

// nearestInAll returns the n nearest entries that pass the filter and are nearer than bound.
// It shares a large index among several cores.
func (s *scan) nearestInAll(n int, bound uint32) []match {
	cores := max(1, min(len(s.blocks)/blocksPerCore, runtime.GOMAXPROCS(0)))
	found := make([][]match, cores)
	var others sync.WaitGroup
	for core := 1; core < cores; core++ {
		others.Go(func() { found[core] = s.nearestInSome(core, cores, n, bound) })
	}
	found[0] = s.nearestInSome(0, cores, n, bound)
	others.Wait()
	return least(slices.Concat(found...), n)
}

// nearestInSome is like nearestInAll, for the blocks first, first+step, first+2*step and so on.
func (s *scan) nearestInSome(first, step, n int, bound uint32) []match {
	var matches []match
	distances := new([blockSize]uint32)
	slots := new([blockSize]uint16)
	for number := first; number < len(s.blocks); number += step {
		b := s.blocks[number]
		if b == nil {
			continue
		}
		s.lock.RLock()
		s.measure(number, distances[:])
		near := simd.Below(slots[:], distances[:], bound)
		for _, slot := range s.filter.keepPassing(b, near) {
			id := int64(number)*blockSize + int64(slot)
			matches = append(matches, newMatch(distances[slot], id))
		}
		s.lock.RUnlock()

		if len(matches) >= 2*n {
			// Later blocks have higher IDs, so only an entry that is strictly nearer can displace one of these.
			matches = least(matches, n)
			bound = matches[n-1].distance()
		}
	}
	return least(matches, n)
}

package search

import (
	"hash/maphash"
	"math"
	"runtime"
	"slices"
	"sync"

	"example.com/akin/features/radiograph"
	"example.com/akin/internal/simd"
)

// candidates is how many keys the sketches pick for n results. A larger index puts more strangers
// between a query and its neighbours, but fewer than in proportion, since the neighbours come nearer too.
func candidates(n, size int) int { return max(30*n, int(3*math.Sqrt(float64(size)))) }

// Nearest returns the IDs of the n entries nearest to key that pass the filter, nearest first. The
// filter is applied before candidates are picked, so the narrower it is, the surer the answer.
func (x *Index) Nearest(key *radiograph.Key, filter Filter, n int) (ids []int64) {
	if n <= 0 {
		return nil
	}
	x.mu.RLock()
	blocks, classes, sketches, size := slices.Clone(x.blocks), x.classes, x.sketches, x.size
	x.mu.RUnlock()
	admits := x.sieve(filter, classes)

	var matches []match
	if sketches == nil {
		matches = x.scan(blocks, admits, n, func(number int, out []uint32) {
			radiograph.KeyDistances(key, blocks[number].keys[:], out)
		})
	} else {
		query := sketches.of(key)
		matches = x.scan(blocks, admits, candidates(n, size), func(number int, out []uint32) {
			simd.SketchDistances(out, &query, sketches.blocks[number][:])
		})
		x.compareKeys(blocks, key, matches)
	}
	matches = least(matches, n)
	slices.Sort(matches)
	for _, m := range matches {
		ids = append(ids, m.id())
	}
	return ids
}

// A sieve is a filter in the index's terms.
type sieve struct {
	classes     []uint8 // 1 for each number that passes
	from, to    int32
	notPatients []uint64
}

func (x *Index) sieve(filter Filter, classes []Class) *sieve {
	s := &sieve{classes: make([]uint8, len(classes)+2)}
	for i, class := range classes {
		if filter.admits(class) {
			s.classes[i+1] = 1
		}
	}
	s.from, s.to = filter.dates()
	for _, patient := range filter.NotPatients {
		s.notPatients = append(s.notPatients, maphash.String(x.seed, patient))
	}
	return s
}

// sift keeps the places in a block whose entries pass. No branch depends on class or date,
// since the processor could not predict it.
func (s *sieve) sift(b *block, places []uint16) []uint16 {
	n, classes, from, to := 0, s.classes, s.from, s.to
	for _, i := range places {
		places[n] = i
		// A class that is newer than the sieve counts as its last, which does not pass.
		class, date := min(int(b.classes[i%blockSize]), len(classes)-1), b.dates[i%blockSize]
		n += int(classes[class] &^ uint8(uint32((date-from)|(to-date))>>31))
	}
	return slices.DeleteFunc(places[:n], func(i uint16) bool { return slices.Contains(s.notPatients, b.patients[i]) })
}

const (
	// A sample is one block in sampleStep, and no more than about sampleBlocks.
	sampleStep, sampleBlocks = 16, 32
	// blocksPerCore is the least that is worth taking another core from ingest.
	blocksPerCore = 1024
)

// scan returns, in no order, the n entries that pass the sieve and are nearest by measure.
//
// Sifting an entry waits for memory, so scan first guesses from a sample how far the n will reach, and
// sifts only what is nearer. A guess that is too near costs a second pass, and does not change the answer.
func (x *Index) scan(blocks []*block, s *sieve, n int, measure func(block int, out []uint32)) []match {
	// Nothing as far as bound can be among the n.
	some := func(first, step, n int, bound uint32) (matches []match) {
		distances, places := new([blockSize]uint32), new([blockSize]uint16)
		for number := first; number < len(blocks); number += step {
			if blocks[number] == nil {
				continue
			}
			x.mu.RLock() // a block at a time, so that a long scan does not hold up ingest
			measure(number, distances[:])
			for _, i := range s.sift(blocks[number], simd.Below(places[:], distances[:], bound)) {
				matches = append(matches, newMatch(distances[i], int64(number)*blockSize+int64(i)))
			}
			x.mu.RUnlock()
			if len(matches) >= 2*n {
				matches = least(matches, n)
				bound = matches[n-1].distance()
			}
		}
		return least(matches, n)
	}
	all := func(bound uint32) []match {
		parts := make([][]match, max(1, min(len(blocks)/blocksPerCore, runtime.GOMAXPROCS(0))))
		var others sync.WaitGroup
		for p := 1; p < len(parts); p++ {
			others.Go(func() { parts[p] = some(p, len(parts), n, bound) })
		}
		parts[0] = some(0, len(parts), n, bound)
		others.Wait()
		return least(slices.Concat(parts...), n)
	}
	step := max(sampleStep, len(blocks)/sampleBlocks)
	share := n/step*3/2 + 10 // of the n, and a margin for chance
	if sample := some(step/2, step, share, math.MaxUint32); len(sample) == share {
		if matches := all(slices.Max(sample).distance() + 1); len(matches) == n {
			return matches
		}
	}
	return all(math.MaxUint32)
}

// compareKeys replaces the distance of each match by that between the keys.
func (x *Index) compareKeys(blocks []*block, key *radiograph.Key, matches []match) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	// Copying a few at a time lets the processor wait for them together.
	var keys [32]radiograph.Key
	var distances [len(keys)]uint32
	for some := range slices.Chunk(matches, len(keys)) {
		for n, m := range some {
			keys[n] = blocks[m.id()/blockSize].keys[m.id()%blockSize]
		}
		radiograph.KeyDistances(key, keys[:len(some)], distances[:])
		for n, m := range some {
			some[n] = newMatch(distances[n], m.id())
		}
	}
}

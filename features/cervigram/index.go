package cervigram

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
)

// A Case is one marking of one photograph, under a number of the caller's choosing.
type Case struct {
	ID    int64
	Stage Stage
	Signature
}

// An Index holds cases in memory and searches them by an exact scan. The zero
// value is empty and ready, and any number of goroutines may use it at once.
type Index struct {
	mu    sync.RWMutex
	cases []indexedCase
	// slots says where each ID is in cases.
	slots map[int64]int
	// typeIDs numbers the region types from 1, so that a type that no case has is looked up as 0.
	typeIDs map[RegionType]int32
	// lacking counts, for each method, the regions that were not described with it.
	lacking [methodCount]int
}

// An indexedCase is a Case laid out for scanning, with an entry for each region.
type indexedCase struct {
	id      int64
	stage   Stage
	entries []entry
	summary summary
}

// Put adds a case, or replaces the one with its ID. The index keeps the regions'
// Baselines, which must not change afterwards.
func (x *Index) Put(c Case) error {
	if err := c.check(); err != nil {
		return fmt.Errorf("case %d: %w", c.ID, err)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.slots == nil {
		x.slots = map[int64]int{}
		x.typeIDs = map[RegionType]int32{}
	}
	x.remove(c.ID)
	entries := make([]entry, len(c.Regions))
	for i, r := range c.Regions {
		t, g := r.Type.graded()
		if x.typeIDs[t] == 0 {
			x.typeIDs[t] = int32(len(x.typeIDs) + 1)
		}
		entries[i] = newEntry(r, x.typeIDs[t], g)
	}
	x.countLacking(entries, +1)
	x.slots[c.ID] = len(x.cases)
	x.cases = append(x.cases, indexedCase{id: c.ID, stage: c.Stage, entries: entries, summary: summarise(entries)})
	return nil
}

// Remove drops a case, and reports whether it was there.
func (x *Index) Remove(id int64) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.remove(id)
}

// remove is Remove for a caller that holds the lock. It moves the last case into the gap.
func (x *Index) remove(id int64) bool {
	slot, ok := x.slots[id]
	if !ok {
		return false
	}
	x.countLacking(x.cases[slot].entries, -1)
	last := len(x.cases) - 1
	x.cases[slot] = x.cases[last]
	x.slots[x.cases[slot].id] = slot
	x.cases = slices.Delete(x.cases, last, last+1)
	delete(x.slots, id)
	return true
}

// countLacking updates x.lacking for entries that are added (by is +1) or removed (by is −1).
func (x *Index) countLacking(entries []entry, by int) {
	for i := range entries {
		for m := range x.lacking {
			if !entries[i].baselines.has(Method(m)) {
				x.lacking[m] += by
			}
		}
	}
}

// Len returns the number of cases.
func (x *Index) Len() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.cases)
}

// Search returns the nearest cases, nearest first, and lower IDs first among
// equals. It does not leave out the query's own case; Filter can.
func (x *Index) Search(q Query) ([]Result, error) {
	if err := q.check(); err != nil {
		return nil, err
	}
	weights, err := q.weights()
	if err != nil {
		return nil, err
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	lacking := x.lacking[q.Method]
	if lacking > 0 {
		return nil, badQuery("%d indexed regions were not described with the %v method", lacking, q.Method)
	}
	m, err := newMatcher(q, weights, x.typeIDs)
	if err != nil {
		return nil, err
	}
	// Colours can be compared only within one stage of the examination.
	sameStageOnly := weights.Colour > 0 && !q.AcrossStages
	best := shortlist{k: cmp.Or(q.K, DefaultResults), bound: 1}
	for i := range x.cases {
		c := &x.cases[i]
		if sameStageOnly && q.Stage.differs(c.stage) {
			continue
		}
		if m.rulesOut(&c.summary, best.bound) {
			continue
		}
		if q.Filter != nil && !q.Filter(c.id) {
			continue
		}
		distance := m.match(c.entries, best.bound)
		if distance <= best.bound {
			best.add(candidate{distance: distance, indexedCase: c})
		}
	}
	best.trim()
	results := make([]Result, len(best.found))
	for i, c := range best.found {
		results[i] = m.explain(c.indexedCase)
	}
	return results, nil
}

// A candidate is a case with its distance from the query.
type candidate struct {
	distance float32
	*indexedCase
}

// A shortlist keeps the k nearest candidates, sorting only when it holds twice that.
type shortlist struct {
	k int
	// bound is a distance beyond which no candidate can be among the k nearest.
	bound float32
	found []candidate
}

func (s *shortlist) add(c candidate) {
	s.found = append(s.found, c)
	if len(s.found) == 2*s.k {
		s.trim()
	}
}

// trim sorts the candidates, keeps the k nearest, and tightens the bound.
func (s *shortlist) trim() {
	slices.SortFunc(s.found, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.id, b.id))
	})
	if len(s.found) >= s.k {
		s.found = s.found[:s.k]
		s.bound = s.found[s.k-1].distance
	}
}

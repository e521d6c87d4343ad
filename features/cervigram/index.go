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
	mu      sync.RWMutex
	cases   []indexed
	slots   map[int64]int        // where each ID is in cases
	kinds   map[RegionType]int32 // numbered from 1
	lacking [methodCount]int     // how many regions were not described with each method
}

type indexed struct {
	id      int64
	stage   Stage
	entries []entry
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
		x.slots, x.kinds = map[int64]int{}, map[RegionType]int32{}
	}
	x.remove(c.ID)
	entries := make([]entry, len(c.Regions))
	for i, r := range c.Regions {
		t := r.Type.Canonical()
		if x.kinds[t] == 0 {
			x.kinds[t] = int32(len(x.kinds) + 1)
		}
		entries[i] = newEntry(r, x.kinds[t])
	}
	x.countLacking(entries, +1)
	x.slots[c.ID] = len(x.cases)
	x.cases = append(x.cases, indexed{c.ID, c.Stage, entries})
	return nil
}

// Remove drops a case, and reports whether it was there.
func (x *Index) Remove(id int64) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.remove(id)
}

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
	if n := x.lacking[q.Method]; n > 0 {
		return nil, badQuery("%d indexed regions were not described with the %v method", n, q.Method)
	}
	m, err := newMatcher(q, weights, x.kinds)
	if err != nil {
		return nil, err
	}
	oneStage := weights.Colour > 0 && !q.AcrossStages
	best := shortlist{k: cmp.Or(q.K, DefaultResults), bound: 1}
	for i := range x.cases {
		c := &x.cases[i]
		if oneStage && q.Stage.differs(c.stage) || q.Filter != nil && !q.Filter(c.id) {
			continue
		}
		if d := m.match(c.entries, best.bound); d <= best.bound {
			best.add(candidate{d, c})
		}
	}
	best.trim()
	results := make([]Result, len(best.found))
	for i, c := range best.found {
		results[i] = m.explain(c.indexed)
	}
	return results, nil
}

type candidate struct {
	distance float32
	*indexed
}

// A shortlist keeps the k nearest candidates, sorting only when it holds twice that.
type shortlist struct {
	k     int
	bound float32 // no farther candidate can be among the k
	found []candidate
}

func (s *shortlist) add(c candidate) {
	if s.found = append(s.found, c); len(s.found) == 2*s.k {
		s.trim()
	}
}

func (s *shortlist) trim() {
	slices.SortFunc(s.found, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.id, b.id))
	})
	if len(s.found) >= s.k {
		s.found = s.found[:s.k]
		s.bound = s.found[s.k-1].distance
	}
}

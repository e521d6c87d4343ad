// Package search finds the stored keys nearest to a query, in memory.
//
// A small index compares the query with every key. A large one first scans sketches, an eighth of
// the keys' size, and compares the keys of the few thousand best. docs/performance.md states the recall.
package search

import (
	"hash/maphash"
	"sync"

	"example.com/akin/features/radiograph"
)

// Entry is what the index knows of an instance.
type Entry struct {
	// ID is the instance's row. Rows are numbered densely, so it is also its place in the index.
	ID  int64
	Key radiograph.Key
	Class
	Patient string
	Date    string // YYYYMMDD, or ""
}

const (
	blockSize = 2048
	// sketchFrom is the number of entries below which comparing every key is quick enough.
	sketchFrom = 100_000
)

// A block holds the entries with consecutive IDs. Growing by blocks never copies the keys.
type block struct {
	keys     [blockSize]radiograph.Key
	classes  [blockSize]uint32 // 0 marks a free place
	dates    [blockSize]int32
	patients [blockSize]uint64
}

// Index is safe for concurrent use.
type Index struct {
	// changing is held through a change, and mu only while a search could see half of it.
	changing sync.Mutex
	mu       sync.RWMutex

	blocks   []*block
	sketches *sketches // nil while the index is small
	classes  []Class
	members  []int            // of each class
	numbers  map[Class]uint32 // a class's place in classes, from 1
	seed     maphash.Seed

	// size counts the entries, and fresh the keys that the sketches' projection was not fitted to.
	size, fresh int
}

// NewIndex returns an empty index.
func NewIndex() *Index {
	return &Index{numbers: map[Class]uint32{}, seed: maphash.MakeSeed()}
}

// Build returns an index of the entries that fill puts, from any number of goroutines.
// It is quicker than [Index.Put], as it sketches only once.
func Build(fill func(put func(*Entry)) error) (*Index, error) {
	x := NewIndex()
	if err := fill(x.put); err != nil {
		return nil, err
	}
	x.sketchIfDue()
	return x, nil
}

// Put adds an entry, or replaces the one with its ID. When half the keys of a large index are new,
// it sketches them all again, which holds up other changes but no search.
func (x *Index) Put(e *Entry) {
	x.changing.Lock()
	defer x.changing.Unlock()
	x.put(e)
	x.sketchIfDue()
}

func (x *Index) put(e *Entry) {
	date, patient := day(e.Date), maphash.String(x.seed, e.Patient)
	x.mu.Lock()
	defer x.mu.Unlock()
	number, ok := x.numbers[e.Class]
	if !ok {
		x.classes, x.members = append(x.classes, e.Class), append(x.members, 0)
		number = uint32(len(x.classes))
		x.numbers[e.Class] = number
	}
	b, i := blockOf(&x.blocks, e.ID), e.ID%blockSize
	added := b.classes[i] == 0
	if added {
		x.size++
	} else {
		x.members[b.classes[i]-1]--
	}
	x.members[number-1]++
	if added || b.keys[i] != e.Key {
		x.fresh++
	}
	b.keys[i], b.classes[i], b.dates[i], b.patients[i] = e.Key, number, date, patient
	if x.sketches != nil {
		blockOf(&x.sketches.blocks, e.ID)[i] = x.sketches.of(&e.Key)
	}
}

// blockOf returns the block that holds an ID, and makes it if need be.
func blockOf[B any](blocks *[]*B, id int64) *B {
	n := int(id / blockSize)
	for len(*blocks) <= n {
		*blocks = append(*blocks, nil)
	}
	if (*blocks)[n] == nil {
		(*blocks)[n] = new(B)
	}
	return (*blocks)[n]
}

func (x *Index) sketchIfDue() {
	if x.size < sketchFrom || 2*x.fresh < x.size {
		return
	}
	s := sketchAll(x.blocks, x.size)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.sketches, x.fresh = s, 0
}

// Census returns the number of entries in each class that has any.
func (x *Index) Census() map[Class]int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	census := map[Class]int{}
	for i, n := range x.members {
		if n > 0 {
			census[x.classes[i]] = n
		}
	}
	return census
}

// Remove takes an entry out, if it is there.
func (x *Index) Remove(id int64) {
	x.changing.Lock()
	defer x.changing.Unlock()
	x.mu.Lock()
	defer x.mu.Unlock()
	n, i := int(id/blockSize), id%blockSize
	if n >= len(x.blocks) || x.blocks[n] == nil || x.blocks[n].classes[i] == 0 {
		return
	}
	x.members[x.blocks[n].classes[i]-1]--
	x.blocks[n].classes[i], x.blocks[n].keys[i] = 0, radiograph.Key{}
	x.size--
	if x.sketches != nil {
		x.sketches.blocks[n][i] = sketch{}
	}
}

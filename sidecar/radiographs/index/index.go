// Package index finds, in memory, the radiographs whose search keys are nearest to a query.
//
// A small index compares the query with every key. A large one first scans sketches, an eighth of
// the keys' size, and compares the keys of the few thousand best. docs/performance.md states the recall.
//
// A sketch has a key's 32 principal components, in a byte each. The components are fitted to the stored keys at each
// start, and again whenever half the keys are new. The search compares the keys of the best 3,000 sketches, or of three
// times the root of the number of images if that is more. Filters apply before those are picked, so one that leaves
// fewer than 3,000 images gets the exact answer. From about four million images on, a search takes a core for each two
// million.
//
// The index is written here because a scan of short keys is fast enough and takes any filter, and FAISS needs cgo.
package index

import (
	"hash/maphash"
	"sync"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

const (
	blockSize = 2048
	// sketchFrom is the number of entries below which comparing every key is quick enough.
	sketchFrom = 100_000
	// noClass is the class number of a slot that holds no entry.
	noClass = 0
)

// A block has a slot for each of blockSize consecutive instance IDs. IDs are dense, so few slots are empty.
// The index grows by whole blocks, and so never copies the keys.
type block struct {
	// firstID is the ID of slot 0.
	firstID int64
	keys    [blockSize]radiograph.Key
	// classes has class numbers, which count from 1.
	classes [blockSize]uint32
	// dates has the study dates, as from [record.DateNumber].
	dates [blockSize]int32
	// patients has hashes of the patient keys.
	patients [blockSize]uint64
	traits   [blockSize]record.Traits
}

// Index holds an entry for each radiograph: its search key and its facets. It is safe for concurrent use.
type Index struct {
	// changing is held through a whole change, and mu only while a search could see half of it.
	changing sync.Mutex
	mu       sync.RWMutex

	// blocks has nil for a range of IDs that has never had an entry.
	blocks []*block
	// sketches is nil while the index is small.
	sketches *sketches

	numbering classNumbering
	// seed is that of the patients' hashes.
	seed maphash.Seed

	// size counts the entries.
	size int
	// newKeys counts the keys that have been put since the sketches' projection was fitted.
	newKeys int
}

// New returns an empty index.
func New() *Index {
	return &Index{numbering: newClassNumbering(), seed: maphash.MakeSeed()}
}

// Build returns an index of the entries that fill puts, from any number of goroutines.
// It is quicker than [Index.Put], as it sketches only once. put copies the key.
func Build(fill func(put func(record.Facets, *radiograph.Key)) error) (*Index, error) {
	x := New()
	if err := fill(x.put); err != nil {
		return nil, err
	}
	x.sketchIfDue()
	return x, nil
}

// Put adds an image, or replaces the entry of its instance. It copies the key. When half the keys of a large index
// are new, it sketches them all again, which holds up other changes but no search.
func (x *Index) Put(image record.Facets, key *radiograph.Key) {
	x.changing.Lock()
	defer x.changing.Unlock()
	x.put(image, key)
	x.sketchIfDue()
}

func (x *Index) put(image record.Facets, key *radiograph.Key) {
	date := record.DateNumber(image.Date)
	patient := maphash.String(x.seed, image.Patient)

	x.mu.Lock()
	defer x.mu.Unlock()
	number := x.numbering.numberOf(image.Class)
	b := blockOf(&x.blocks, image.Instance)
	slot := image.Instance % blockSize
	if b.firstID != image.Instance-slot {
		// Only a new block is written to, since a list reads firstID without the lock.
		b.firstID = image.Instance - slot
	}

	added := b.classes[slot] == noClass
	if added {
		x.size++
	} else {
		x.numbering.sizes[b.classes[slot]-1]--
	}
	x.numbering.sizes[number-1]++
	if added || b.keys[slot] != *key {
		x.newKeys++
	}

	b.keys[slot] = *key
	b.classes[slot] = number
	b.dates[slot] = date
	b.patients[slot] = patient
	b.traits[slot] = image.Traits
	if x.sketches != nil {
		blockOf(&x.sketches.blocks, image.Instance)[slot] = x.sketches.of(key)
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

// sketchIfDue fits a new projection and sketches every key, if the index is large and half its keys are new.
func (x *Index) sketchIfDue() {
	if x.size < sketchFrom || 2*x.newKeys < x.size {
		return
	}
	s := sketchAll(x.blocks, x.size)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.sketches = s
	x.newKeys = 0
}

// Remove takes out the entry of an instance, if there is one.
func (x *Index) Remove(id int64) {
	x.changing.Lock()
	defer x.changing.Unlock()
	x.mu.Lock()
	defer x.mu.Unlock()

	n := int(id / blockSize)
	if n >= len(x.blocks) || x.blocks[n] == nil {
		return
	}
	b := x.blocks[n]
	slot := id % blockSize
	if b.classes[slot] == noClass {
		return
	}
	x.numbering.sizes[b.classes[slot]-1]--
	x.size--
	b.classes[slot] = noClass
	b.keys[slot] = radiograph.Key{}
	if x.sketches != nil {
		x.sketches.blocks[n][slot] = sketch{}
	}
}

// Package search finds the stored keys nearest to a query by an exact scan in memory.
package search

import (
	"cmp"
	"hash/maphash"
	"math"
	"slices"
	"strconv"
	"sync"

	"example.com/akin/features/irma"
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

// Class holds the attributes that many instances share. A filter is tested once for each class.
type Class struct {
	Kind, Archive, Modality string
	Code                    irma.Code
}

// Filter narrows a search or a list. A zero field lets everything through.
type Filter struct {
	Kinds, Archives, Modalities []string
	// Code is a pattern, as from [irma.ParsePrefix].
	Code irma.Code
	// From and To are inclusive study dates, YYYYMMDD. Either one leaves out undated studies.
	From, To    string
	NotPatients []string
}

func (f Filter) admits(c Class) bool {
	among := func(list []string, value string) bool { return list == nil || slices.Contains(list, value) }
	return among(f.Kinds, c.Kind) && among(f.Archives, c.Archive) && among(f.Modalities, c.Modality) && c.Code.Matches(f.Code)
}

func (f Filter) dates() (from, to int32) {
	if f.From == "" && f.To == "" {
		return 0, math.MaxInt32
	}
	return max(day(f.From), 1), cmp.Or(day(f.To), math.MaxInt32)
}

func day(date string) int32 {
	n, _ := strconv.ParseInt(date, 10, 32)
	return int32(n)
}

const blockSize = 2048

// A block holds the entries with consecutive IDs. Growing by blocks never copies the keys.
type block struct {
	keys     [blockSize]radiograph.Key
	classes  [blockSize]uint32 // 0 marks a free place
	dates    [blockSize]int32
	patients [blockSize]uint64
}

// Index is safe for concurrent use.
type Index struct {
	mu      sync.RWMutex
	blocks  []*block
	classes []Class
	numbers map[Class]uint32 // a class's place in classes, from 1
	seed    maphash.Seed
}

// NewIndex returns an empty index.
func NewIndex() *Index {
	return &Index{numbers: map[Class]uint32{}, seed: maphash.MakeSeed()}
}

// Put adds an entry, or replaces the one with its ID.
func (x *Index) Put(e *Entry) {
	x.mu.Lock()
	defer x.mu.Unlock()
	number, ok := x.numbers[e.Class]
	if !ok {
		x.classes = append(x.classes, e.Class)
		number = uint32(len(x.classes))
		x.numbers[e.Class] = number
	}
	n, i := int(e.ID/blockSize), e.ID%blockSize
	for len(x.blocks) <= n {
		x.blocks = append(x.blocks, nil)
	}
	if x.blocks[n] == nil {
		x.blocks[n] = new(block)
	}
	b := x.blocks[n]
	b.keys[i], b.classes[i], b.dates[i], b.patients[i] = e.Key, number, day(e.Date), maphash.String(x.seed, e.Patient)
}

// Remove takes an entry out, if it is there.
func (x *Index) Remove(id int64) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if n := int(id / blockSize); n < len(x.blocks) && x.blocks[n] != nil {
		x.blocks[n].classes[id%blockSize], x.blocks[n].keys[id%blockSize] = 0, radiograph.Key{}
	}
}

type match struct {
	id       int64
	distance uint32
}

// Nearest returns the IDs of the n entries nearest to key that pass the filter, nearest first.
func (x *Index) Nearest(key *radiograph.Key, filter Filter, n int) []int64 {
	x.mu.RLock()
	blocks, classes := slices.Clone(x.blocks), x.classes
	x.mu.RUnlock()

	admitted := make([]bool, len(classes)+1)
	for i, class := range classes {
		admitted[i+1] = filter.admits(class)
	}
	from, to := filter.dates()
	var notPatients []uint64
	for _, patient := range filter.NotPatients {
		notPatients = append(notPatients, maphash.String(x.seed, patient))
	}

	var (
		distances [blockSize]uint32
		matches   []match
		bound     uint32 = math.MaxUint32 // nothing this far can be among the n
	)
	for number, b := range blocks {
		if b == nil {
			continue
		}
		x.mu.RLock() // a block at a time, so that a long scan does not hold up ingest
		radiograph.KeyDistances(key, b.keys[:], distances[:])
		for i, d := range &distances {
			if d >= bound {
				continue
			}
			if class := int(b.classes[i]); class < len(admitted) && admitted[class] &&
				b.dates[i] >= from && b.dates[i] <= to && !slices.Contains(notPatients, b.patients[i]) {
				matches = append(matches, match{int64(number*blockSize + i), d})
			}
		}
		x.mu.RUnlock()
		if len(matches) >= 2*n {
			matches = best(matches, n)
			bound = matches[n-1].distance
		}
	}
	var ids []int64
	for _, m := range best(matches, n) {
		ids = append(ids, m.id)
	}
	return ids
}

func best(matches []match, n int) []match {
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.id, b.id)) })
	return matches[:min(n, len(matches))]
}

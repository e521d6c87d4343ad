package search

// A match holds a distance above an ID, so matches order as numbers: the nearer first, and of equals the older.
type match uint64

// idBits leaves room for any distance between keys or sketches.
const idBits = 40

func newMatch(distance uint32, id int64) match { return match(distance)<<idBits | match(id) }
func (m match) distance() uint32               { return uint32(m >> idBits) }
func (m match) id() int64                      { return int64(m & (1<<idBits - 1)) }

// least returns the n least of some distinct matches, which it reorders. If there were more than n,
// the last is the greatest of them. It is quickselect, several times as quick here as a sort.
func least(matches []match, n int) []match {
	if len(matches) <= n {
		return matches
	}
	for low, high := 0, len(matches)-1; low < high; {
		middle := (low + high) / 2
		pivot, split := matches[middle], low
		matches[middle] = matches[high]
		for i, m := range matches[low:high] {
			matches[low+i], matches[split] = matches[split], m
			if m < pivot {
				split++
			}
		}
		matches[high], matches[split] = matches[split], pivot
		if split >= n-1 {
			high = split - 1
		}
		if split <= n-1 {
			low = split + 1
		}
	}
	return matches[:n]
}

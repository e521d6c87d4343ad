package index

// A match has a distance in its high bits and an instance's ID in its low bits. So matches sort as plain numbers:
// the nearer first, and of two that are equally near, the older.
type match uint64

// idBits leaves enough high bits for any distance between keys or sketches.
const idBits = 40

func newMatch(distance uint32, id int64) match { return match(distance)<<idBits | match(id) }

func (m match) distance() uint32 { return uint32(m >> idBits) }

func (m match) id() int64 { return int64(m & (1<<idBits - 1)) }

// least returns the n least of some distinct matches, which it reorders. If there were more than n,
// the last is the greatest of them. It is quickselect, several times as quick here as a sort.
func least(matches []match, n int) []match {
	if len(matches) <= n {
		return matches
	}
	low, high := 0, len(matches)-1
	for low < high {
		split := partition(matches, low, high)
		if split >= n-1 {
			high = split - 1
		}
		if split <= n-1 {
			low = split + 1
		}
	}
	return matches[:n]
}

// partition reorders the matches from low to high, inclusive, around the middle one, and returns where that ends up.
// The lesser matches come before it, and the greater after it.
func partition(matches []match, low, high int) (split int) {
	middle := (low + high) / 2
	pivot := matches[middle]
	matches[middle] = matches[high]
	split = low
	for i, m := range matches[low:high] {
		// Swapping every match, lesser or not, avoids a branch that the processor could not predict.
		matches[low+i], matches[split] = matches[split], m
		if m < pivot {
			split++
		}
	}
	matches[high] = matches[split]
	matches[split] = pivot
	return split
}

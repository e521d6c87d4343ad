package tagger

import (
	"slices"
	"sort"
)

// nearest returns the indexes of the k least distances in order, the earlier first on a tie.
// It leaves out those for which skip, unless nil, is true.
func nearest[D uint32 | float32 | float64](distances []D, k int, skip func(int) bool) []int {
	best := make([]int, 0, k+1)
	for i, d := range distances {
		tooFar := len(best) == k && d >= distances[best[k-1]]
		if tooFar {
			continue
		}
		if skip != nil && skip(i) {
			continue
		}
		at := sort.Search(len(best), func(j int) bool { return distances[best[j]] > d })
		best = slices.Insert(best, at, i)
		best = best[:min(len(best), k)]
	}
	return best
}

// evenlySpaced picks at most limit of the indexes from 0 to n−1, at equal steps.
func evenlySpaced(n, limit int) []int {
	picks := make([]int, min(n, limit))
	for i := range picks {
		picks[i] = i * n / len(picks)
	}
	return picks
}

// quantile returns the value below which the share q of values lie, or 0 if there are none.
func quantile[V float32 | float64](values []V, q float64) V {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return sorted[min(len(sorted)-1, int(q*float64(len(sorted))))]
}

// pick returns the values at the given indexes.
func pick[V any](values []V, indexes []int) []V {
	picked := make([]V, len(indexes))
	for n, i := range indexes {
		picked[n] = values[i]
	}
	return picked
}

// greatest returns the indexes of the k greatest values in order.
// It leaves out those for which skip, unless nil, is true.
func greatest[V float32 | float64](values []V, k int, skip func(int) bool) []int {
	negated := make([]V, len(values))
	for i, v := range values {
		negated[i] = -v
	}
	return nearest(negated, k, skip)
}

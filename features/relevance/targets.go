package relevance

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"example.com/akin/internal/simd"
)

// maxCategories is how many of the commonest categories get a value of the score. The others count as one.
const maxCategories = 12

// targetsOf returns a row for each example with what its score should be. Each column has a mean of 0.
func targetsOf(examples []*Example) simd.Matrix {
	if examples[0].Category == "" {
		return rankTargets(examples)
	}
	return categoryTargets(examples)
}

// rankTargets replaces each number by its rank, from −½ to ½, so that neither its unit nor an outlier matters.
func rankTargets(examples []*Example) simd.Matrix {
	sorted := make([]float64, len(examples))
	for i, example := range examples {
		sorted[i] = example.Number
	}
	slices.Sort(sorted)
	targets := simd.NewMatrix(len(examples), 1)
	for i, example := range examples {
		below := sort.SearchFloat64s(sorted, example.Number)
		notAbove := sort.Search(len(sorted), func(n int) bool { return sorted[n] > example.Number })
		targets.Data[i] = float32(below+notAbove)/float32(2*len(sorted)) - 0.5
	}
	return targets
}

// categoryTargets has a column for each category, which is 1 for its examples before its mean is subtracted.
func categoryTargets(examples []*Example) simd.Matrix {
	counts := map[string]int{}
	for _, example := range examples {
		counts[example.Category]++
	}
	commonestFirst := func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }
	categories := slices.SortedFunc(maps.Keys(counts), commonestFirst)
	categories = categories[:min(len(categories), maxCategories)]

	targets := simd.NewMatrix(len(examples), len(categories))
	for i, example := range examples {
		for column, category := range categories {
			target := -float32(counts[category]) / float32(len(examples))
			if example.Category == category {
				target++
			}
			targets.Row(i)[column] = target
		}
	}
	return targets
}

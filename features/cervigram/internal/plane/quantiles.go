package plane

import "slices"

// Quantiles returns the quantiles of the listed pixels at the given shares, each less than 1. They are 0 if the list is
// empty. A long list is thinned evenly first.
func (p Plane) Quantiles(pixels []int, shares ...float32) []float32 {
	const maxValues = 2048
	values := make([]float32, min(len(pixels), maxValues))
	out := make([]float32, len(shares))
	if len(values) == 0 {
		return out
	}
	for i := range values {
		values[i] = p.Pix[pixels[i*len(pixels)/len(values)]]
	}
	ranks := make([]int, len(shares))
	for i, share := range shares {
		ranks[i] = int(share * float32(len(values)))
	}
	sortAt(values, ranks, 0, len(values)-1)
	for i, rank := range ranks {
		out[i] = values[rank]
	}
	return out
}

// sortAt gives some positions the values that sorting would. It is Hoare's quicksort of the values from first to last,
// but leaves alone each part that has none of those positions.
func sortAt(values []float32, positions []int, first, last int) {
	inPart := func(position int) bool { return first <= position && position <= last }
	if first >= last || !slices.ContainsFunc(positions, inPart) {
		return
	}
	pivot := values[(first+last)/2]
	left, right := first, last
	for left <= right {
		for values[left] < pivot {
			left++
		}
		for values[right] > pivot {
			right--
		}
		if left <= right {
			values[left], values[right] = values[right], values[left]
			left++
			right--
		}
	}
	sortAt(values, positions, first, right)
	sortAt(values, positions, left, last)
}

// Median returns the median of the listed pixels, as Quantiles does.
func (p Plane) Median(pixels []int) float32 { return p.Quantiles(pixels, 0.5)[0] }

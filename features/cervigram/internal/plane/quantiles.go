package plane

import "slices"

// Thinned returns an even choice from a list of pixels, which is large enough for their quantiles.
func Thinned(pixels []int) []int {
	const maxPixels = 2048
	chosen := make([]int, min(len(pixels), maxPixels))
	for i := range chosen {
		chosen[i] = pixels[i*len(pixels)/len(chosen)]
	}
	return chosen
}

// Quantiles returns the quantiles of the listed pixels, after thinning the list.
func (p Plane) Quantiles(pixels []int, shares ...float32) []float32 {
	pixels = Thinned(pixels)
	values := make([]float32, len(pixels))
	for i, pixel := range pixels {
		values[i] = p.Pix[pixel]
	}
	return Quantiles(values, shares...)
}

// Quantiles returns the quantiles of some values at the given shares, each less than 1. They are 0 if there are no
// values. It changes the order of the values.
func Quantiles(values []float32, shares ...float32) []float32 {
	out := make([]float32, len(shares))
	if len(values) == 0 {
		return out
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

package relevance

import (
	"math"
	"slices"

	"example.com/akin/features/tagger"
)

const (
	// Shortlist is how many of the cases nearest by key a search should pass to a [Ranking] or to [Feedback].
	Shortlist = 3 * tagger.Shortlist
	// firstResults is the number of results that a reader is taken to look at.
	firstResults = 10
)

// Remoteness turns the distances of a shortlist into costs that keep a search to the cases that look like its query.
//
// The cost grows with the square of the distance, as a multiple of the tenth nearest. So it says little among the cases
// of one body part, and outweighs every other cost for those of another.
func Remoteness(distances []float64) []float64 {
	const costOfTenthNearest = 0.1
	if len(distances) == 0 {
		return nil
	}
	sorted := slices.Sorted(slices.Values(distances))
	// In a short list the tenth nearest could be of another body part, so the lower quartile takes its place.
	reference := sorted[min(firstResults-1, len(sorted)/4)] + tiny
	costs := make([]float64, len(distances))
	for i, distance := range distances {
		multiple := distance / reference
		costs[i] = costOfTenthNearest * multiple * multiple
	}
	return costs
}

// Standardised turns values into costs. The least value costs 0, and each standard deviation above it costs weight.
func Standardised(values []float64, weight float64) []float64 {
	if len(values) == 0 {
		return nil
	}
	least := slices.Min(values)
	gain := weight / (deviation(values) + tiny)
	costs := make([]float64, len(values))
	for i, value := range values {
		costs[i] = gain * (value - least)
	}
	return costs
}

// deviation returns the standard deviation.
func deviation(values []float64) float64 {
	centre := mean(values)
	var variance float64
	for _, value := range values {
		variance += (value - centre) * (value - centre) / float64(len(values))
	}
	return math.Sqrt(variance)
}

package propose

import (
	"math"
	"slices"

	"example.com/akin/internal/simd"
)

func sum(values []float32) (total float32) {
	for _, v := range values {
		total += v
	}
	return total
}

// mean returns the mean of the values, or 0 if there are none.
func mean(values []float32) float32 { return sum(values) / float32(max(len(values), 1)) }

func softmax(scores []float32) []float32 {
	out := make([]float32, len(scores))
	top := slices.Max(scores)
	for i, s := range scores {
		out[i] = s - top
	}
	simd.Exp(out, out)
	total := sum(out)
	for i := range out {
		out[i] /= total
	}
	return out
}

func logistic(v float32) float32 { return float32(1 / (1 + math.Exp(-float64(v)))) }
func sqrt(v float32) float32     { return float32(math.Sqrt(float64(v))) }
func log(v float32) float32      { return float32(math.Log(float64(v))) }

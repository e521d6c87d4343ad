package wavelet

import (
	"math"

	"example.com/akin/dicomio/codec/jpeg2000/internal/kernel"
)

// Filter is a wavelet as lifting steps, which change the even and the odd samples in turn.
type Filter[T Sample] struct {
	steps int
	// lift applies a step to each target, given its neighbours on both sides.
	lift       func(step int, target, before, after []T)
	interleave func(dst, even, odd []T)
}

// Reversible is the 5-3 filter (F.3.8.1).
var Reversible = &Filter[int32]{steps: 2, lift: kernel.Lift53, interleave: kernel.InterleaveIntegers}

// Irreversible is the 9-7 filter (F.3.8.2) without its two scaling steps.
// The caller multiplies each sub-band by [Gain], in each direction, as it dequantises.
var Irreversible = &Filter[float32]{steps: 4, lift: lift97, interleave: kernel.InterleaveReals}

// These are the lifting parameters of Table F.4.
const (
	alpha = -1.586134342059924
	beta  = -0.052980118572961
	gamma = 0.882911075530934
	delta = 0.443506852043971
	kappa = 1.230174104914001
)

// Gain is the factor that [Irreversible] leaves out, for one half of a signal of some length.
func Gain(length int, highPass bool) float64 {
	switch {
	case length == 1:
		return 1
	case highPass:
		return 1 / kappa
	}
	return kappa
}

// ReversibleNorm is the Euclidean length of what one coefficient of [Reversible] adds
// to a signal. The finest level is 1.
func ReversibleNorm(level int, highPass bool) float64 {
	// The low-pass function is a triangle that reaches n samples to each side.
	// The high-pass one is five triangles of half that width.
	n := math.Ldexp(1, level)
	if highPass {
		return math.Sqrt((3*n*n + 11) / (16 * n))
	}
	return math.Sqrt((2*n*n + 1) / (3 * n))
}

// lone synthesises signals of one sample, which the encoder doubles at an odd position (F.3.6).
func (*Filter[T]) lone(samples []T, position int) {
	if position&1 == 1 {
		for i := range samples {
			samples[i] /= 2
		}
	}
}

func lift97(step int, target, before, after []float32) {
	weights := [...]float32{delta, gamma, beta, alpha}
	kernel.LiftReals(-weights[step], target, before, after)
}

package wavelet

// Filter is a wavelet as lifting steps, which change the even and the odd samples in turn.
type Filter[T Sample] struct {
	steps int
	// lift applies a step to each target, given its neighbours on both sides.
	lift func(step int, target, before, after []T)
	// synthesise applies all steps along a row in one sweep, and writes two samples for each
	// low-pass one. State holds the latest sample of each step from one call to the next.
	synthesise func(state *[maxSteps]T, out, low, high []T)
}

const maxSteps = 4

// Reversible is the 5-3 filter (F.3.8.1).
var Reversible = &Filter[int32]{steps: 2, lift: lift53, synthesise: synthesise53}

// Irreversible is the 9-7 filter (F.3.8.2) without its two scaling steps.
// The caller multiplies each sub-band by [Gain], in each direction, as it dequantises.
var Irreversible = &Filter[float32]{steps: 4, lift: lift97, synthesise: synthesise97}

// Table F.4.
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

// lone synthesises signals of one sample, which the encoder doubles at an odd position (F.3.6).
func (*Filter[T]) lone(samples []T, position int) {
	if position&1 == 1 {
		for i := range samples {
			samples[i] /= 2
		}
	}
}

func lift53(step int, target, before, after []int32) {
	before, after = before[:len(target)], after[:len(target)]
	if step == 0 {
		for i := range target {
			target[i] -= (before[i] + after[i] + 2) >> 2
		}
		return
	}
	for i := range target {
		target[i] += (before[i] + after[i]) >> 1
	}
}

func lift97(step int, target, before, after []float32) {
	before, after = before[:len(target)], after[:len(target)]
	weight := [...]float32{delta, gamma, beta, alpha}[step]
	for i := range target {
		target[i] -= weight * (before[i] + after[i])
	}
}

func synthesise53(state *[maxSteps]int32, out, low, high []int32) {
	odd, even := state[0], state[1]
	high = high[:len(low)]
	for i, v := range low {
		v -= (odd + high[i] + 2) >> 2
		out[2*i+1], out[2*i] = v, odd+(even+v)>>1
		odd, even = high[i], v
	}
	state[0], state[1] = odd, even
}

func synthesise97(state *[maxSteps]float32, out, low, high []float32) {
	s0, s1, s2, s3 := state[0], state[1], state[2], state[3]
	high = high[:len(low)]
	for i, v := range low {
		t1 := v - delta*(s0+high[i])
		t2 := s0 - gamma*(s1+t1)
		t3 := s1 - beta*(s2+t2)
		out[2*i+1], out[2*i] = t3, s2-alpha*(s3+t3)
		s0, s1, s2, s3 = high[i], t1, t2, t3
	}
	*state = [...]float32{s0, s1, s2, s3}
}

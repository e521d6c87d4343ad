package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestVectorKernelsAgreeWithPlainGo(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	gain, bias := normalFloats(r, 400), normalFloats(r, 400)
	for name, kernel := range map[string]func([]float32){
		"Softmax":    func(v []float32) { Softmax(MatrixOf(1, len(v), v)) },
		"SignedRoot": SignedRoot,
		"Scale":      func(v []float32) { Scale(v, v, -0.3) },
		"GELU":       GELU,
		"LayerNorm":  func(v []float32) { LayerNorm(v, v, gain[:len(v)], bias[:len(v)], 1e-3) },
	} {
		for _, n := range []int{0, 16, 48, 384} {
			for _, spread := range []float32{0, 0.01, 3, 500} {
				input := normalFloats(r, n+1) // the last value must stay as it is
				for i := range input {
					input[i] = spread * (input[i] - 1)
				}
				var want []float32
				onEachPath(t, func(t *testing.T) {
					got := slices.Clone(input)
					kernel(got[:n])
					if active == plainGo {
						want = append(got[:n:n], input[n])
					}
					for i, w := range want {
						if !within(got[i], float64(w), 3e-6*(1+math.Abs(float64(w)))) {
							t.Fatalf("%s of %d values: at %d, %v gave %v, want %v", name, n, i, input[i], got[i], w)
						}
					}
				})
			}
		}
	}
}

func TestSoftmaxGivesPaddingNoWeight(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		v := slices.Repeat([]float32{float32(math.Inf(-1))}, 32)
		v[3], v[20] = -1000, -1000
		Softmax(MatrixOf(1, 32, v))
		if v[3] != 0.5 || v[20] != 0.5 || !within(v[31], 0, 1e-21) {
			t.Errorf("got %v", v)
		}
	})
}

func TestSoftmaxKeepsRowsApart(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	onEachPath(t, func(t *testing.T) {
		m, frame := framed(r, 2*softmaxRows+1, 176)
		before := MatrixOf(frame.Rows, frame.Cols, slices.Clone(frame.Data)).Block(1, 1, m.Rows, m.Cols)
		Softmax(m)
		for i := range m.Rows {
			sum := 0.0
			for _, v := range before.Row(i) {
				sum += math.Exp(float64(v))
			}
			for j, got := range m.Row(i) {
				want := math.Exp(float64(before.Row(i)[j])) / sum
				if !within(got, want, 1e-6) {
					t.Fatalf("(%d, %d): got %v, want %v", i, j, got, want)
				}
			}
		}
	})
}

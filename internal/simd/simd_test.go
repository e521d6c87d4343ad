package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

// onEachPath runs a test or benchmark with each instruction set that the processor has.
func onEachPath[T interface{ Run(string, func(T)) bool }](t T, body func(T)) {
	defer func() { active = widest() }()
	for active = plainGo; active <= widest(); active++ {
		if active != neon || widest() == neon {
			t.Run(active.String(), body)
		}
	}
}

func normalFloats(r *rand.Rand, n int) []float32 {
	v := make([]float32, n)
	for i := range v {
		v[i] = float32(r.NormFloat64())
	}
	return v
}

// within reports whether got is within tolerance of want. It is false for a NaN.
func within(got float32, want, tolerance float64) bool {
	return math.Abs(float64(got)-want) <= tolerance
}

func exactDot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func TestMismatchedOperandsNeverReachAssembly(t *testing.T) {
	v := func(n int) []float32 { return make([]float32, n) }
	a := NewMatrix(3, 5)
	b := Pack(NewMatrix(32, 5))
	c := NewMatrix(3, 32)
	for name, call := range map[string]func(){
		"short c":         func() { Mul(Matrix{Rows: 3, Cols: 32, Stride: 32, Data: v(95)}, a, b, nil) },
		"short a":         func() { Mul(c, Matrix{Rows: 3, Cols: 5, Stride: 5, Data: v(14)}, b, nil) },
		"negative stride": func() { Mul(c, Matrix{Rows: 3, Cols: 5, Stride: -5, Data: v(15)}, b, nil) },
		"huge stride":     func() { Mul(c, Matrix{Rows: 3, Cols: 5, Stride: math.MaxInt, Data: v(15)}, b, nil) },
		"depth":           func() { MulAdd(c, NewMatrix(3, 6), b) },
		"rows":            func() { MulAdd(c, NewMatrix(2, 5), b) },
		"columns":         func() { MulAdd(NewMatrix(3, 64), a, b) },
		"bias":            func() { Mul(c, a, b, v(31)) },
		"block":           func() { a.Block(1, 1, 2, 5) },
		"dot":             func() { Dot(v(32), v(16)) },
		"softmax":         func() { Softmax(NewMatrix(1, 17)) },
		"plain columns":   func() { MulPlain(NewMatrix(3, 31), a, NewMatrix(5, 31)) },
		"pool":            func() { new(Pool).Add(NewMatrix(2, PoolPointLen), NewMatrix(1, PoolWords), 0) },
		"gradients":       func() { Gradients(NewMatrix(7, 16), v(16), v(18), v(16)) },
		"sample":          func() { Sample(v(16), NewMatrix(1, 9), 0, 0, 1, 1) },
		"scale":           func() { Scale(v(16), v(32), 1) },
		"levels":          func() { NewLevels(new([Cells]uint8)).Add(make([]uint16, 32), make([]uint16, 64)) },
		"gelu":            func() { GELU(v(17)) },
		"norm":            func() { LayerNorm(v(32), v(32), v(32), v(16), 0) },
		"quantized depth": func() { new(Quantized).Set(a) },
		"linear outputs":  func() { NewLinear(NewMatrix(31, 16), v(31)) },
		"linear inputs":   func() { NewLinear(NewMatrix(32, 16), v(32)).Apply(c, new(Quantized)) },
		"exp":             func() { Exp(v(16), v(32)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if _, ours := recover().(string); !ours {
					t.Error("the operands were not refused")
				}
			}()
			call()
		})
	}
}

package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// framed returns a random matrix, and a larger one that has it in the middle.
func framed(r *rand.Rand, rows, cols int) (inner, frame Matrix) {
	frame = MatrixOf(rows+2, cols+3, normalFloats(r, (rows+2)*(cols+3)))
	return frame.Block(1, 1, rows, cols), frame
}

// An expectation gives the value that (i, j) of a result should have, from the value that it had before.
type expectation func(i, j int, old float64) (value, tolerance float64)

// checkWrites fails unless run sets each value of a rows×cols matrix to want, and none around it.
func checkWrites(t *testing.T, r *rand.Rand, rows, cols int, run func(c Matrix), want expectation) {
	t.Helper()
	c, frame := framed(r, rows, cols)
	before := slices.Clone(frame.Data)
	run(c)
	for n, got := range frame.Data {
		i, j := n/frame.Stride-1, n%frame.Stride-1
		value := float64(before[n])
		tolerance := 0.0
		if i >= 0 && i < rows && j >= 0 && j < cols {
			value, tolerance = want(i, j, value)
		}
		if !within(got, value, tolerance) {
			t.Fatalf("%d×%d at (%d, %d): got %v, want %v", rows, cols, i, j, got, value)
		}
	}
}

func TestProductIsRightAtEveryEdgeOfATile(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(2, 2))
		var packed Packed
		for _, rows := range []int{0, 1, 5, 12, 19, blockRows + 1} {
			for _, cols := range []int{0, 1, 32, 71} {
				for _, depth := range []int{0, 1, 37, blockDepth + 3} {
					a, _ := framed(r, rows, depth)
					b, _ := framed(r, cols, depth)
					bias := normalFloats(r, cols)
					dot := func(i, j int) float64 { return exactDot(a.Row(i), b.Row(j)) }
					packed.Set(b)
					checkWrites(t, r, rows, cols, func(c Matrix) { Mul(c, a, &packed, bias) },
						func(i, j int, _ float64) (float64, float64) { return dot(i, j) + float64(bias[j]), 2e-4 })
					checkWrites(t, r, rows, cols, func(c Matrix) { MulAdd(c, a, &packed) },
						func(i, j int, old float64) (float64, float64) { return dot(i, j) + old, 2e-4 })

					transposed := NewMatrix(depth, cols)
					for n := range transposed.Data {
						transposed.Data[n] = -b.Row(n % cols)[n/cols]
					}
					packed.SetTransposed(transposed)
					checkWrites(t, r, rows, cols, func(c Matrix) { Mul(c, a, &packed, nil) },
						func(i, j int, _ float64) (float64, float64) { return -dot(i, j), 2e-4 })
				}
			}
		}
	})
}

func TestProductsOfUnpackedOperandsAreRight(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(3, 3))
		for _, shape := range [][3]int{{1, 32, 1}, {4, 96, 9}, {19, 64, 37}} {
			rows := shape[0]
			cols := shape[1]
			depth := shape[2]
			a, _ := framed(r, rows, depth)
			b, _ := framed(r, depth, cols)
			column := func(m Matrix, j int) (values []float32) {
				for i := range m.Rows {
					values = append(values, m.Row(i)[j])
				}
				return values
			}
			checkWrites(t, r, rows, cols, func(c Matrix) { MulPlain(c, a, b) },
				func(i, j int, _ float64) (float64, float64) { return exactDot(a.Row(i), column(b, j)), 2e-5 })
		}
	})
}

func BenchmarkMul(b *testing.B) {
	const rows, cols, depth = 257, 1536, 384
	r := rand.New(rand.NewPCG(3, 3))
	a := MatrixOf(rows, depth, normalFloats(r, rows*depth))
	c := NewMatrix(rows, cols)
	packed := Pack(MatrixOf(cols, depth, normalFloats(r, cols*depth)))
	onEachPath(b, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			Mul(c, a, packed, nil)
		}
		b.ReportMetric(2*rows*cols*depth*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
	})
}

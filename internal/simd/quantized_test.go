package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// checkLinear compares Apply and Add with the exact product, with and without VNNI.
func checkLinear(t *testing.T, r *rand.Rand, x, w Matrix) {
	t.Helper()
	var q Quantized
	q.Set(x)
	bias := normalFloats(r, w.Rows)
	l := NewLinear(w, bias)
	want := func(i, j int, start float64) (value, tolerance float64) {
		a, b := x.Row(i), w.Row(j)
		value = exactDot(a, b) + float64(bias[j]) + start
		tolerance = 1e-6 + 1e-3*math.Sqrt(exactDot(a, a)*exactDot(b, b))
		return value, tolerance
	}
	defer func(had bool) { hasVNNI = had }(hasVNNI)
	for _, useVNNI := range []bool{hasVNNI, false} {
		hasVNNI = useVNNI
		checkWrites(t, r, x.Rows, w.Rows, func(y Matrix) { l.Add(y, &q) }, want)
		checkWrites(t, r, x.Rows, w.Rows, func(y Matrix) { l.Apply(y, &q) },
			func(i, j int, _ float64) (float64, float64) { return want(i, j, 0) })
	}
}

func TestLinearIsRightAtEveryEdgeOfATile(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(4, 4))
		for _, shape := range [][3]int{{0, 32, 16}, {1, 32, 16}, {19, 96, 48}, {101, 32, 1536}} {
			rows, outputs, inputs := shape[0], shape[1], shape[2]
			x, _ := framed(r, rows, inputs)
			w, _ := framed(r, outputs, inputs)
			checkLinear(t, r, x, w)
		}
	})
}

func TestParallelSpikedAndEmptyRowsDoNotOverflow(t *testing.T) {
	const n = 1536
	m := NewMatrix(32, n) // the later rows stay zero
	copy(m.Row(0), slices.Repeat([]float32{7}, n))
	copy(m.Row(1), slices.Repeat([]float32{-1e6}, n))
	copy(m.Row(2), slices.Repeat([]float32{1e-30}, n))
	m.Row(3)[5] = 300
	m.Row(4)[5] = -300
	onEachPath(t, func(t *testing.T) { checkLinear(t, rand.New(rand.NewPCG(5, 5)), m, m) })
}

func TestRowsThatShareAScaleAreRoundedByTheirJointLength(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	x := MatrixOf(24, 48, normalFloats(r, 24*48))
	w := MatrixOf(32, 48, normalFloats(r, 32*48))
	onEachPath(t, func(t *testing.T) {
		var q Quantized
		q.SetAlike(x)
		checkWrites(t, r, x.Rows, w.Rows, func(y Matrix) { NewLinear(w, make([]float32, w.Rows)).Apply(y, &q) },
			func(i, j int, _ float64) (float64, float64) { return exactDot(x.Row(i), w.Row(j)), 0.01 })
	})
}

func BenchmarkLinear(b *testing.B) {
	const rows, cols, depth = 257, 1536, 384
	r := rand.New(rand.NewPCG(6, 6))
	var x Quantized
	x.Set(MatrixOf(rows, depth, normalFloats(r, rows*depth)))
	l := NewLinear(MatrixOf(cols, depth, normalFloats(r, cols*depth)), normalFloats(r, cols))
	y := NewMatrix(rows, cols)
	onEachPath(b, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			l.Apply(y, &x)
		}
		b.ReportMetric(2*rows*cols*depth*float64(b.N)/float64(b.Elapsed()), "Gop/s")
	})
}

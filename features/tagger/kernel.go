package tagger

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/akin/features/irma"
	"example.com/akin/internal/simd"
)

// maxLandmarks bounds the model's size and the time to answer, and makes training linear beyond it.
const maxLandmarks = 3072

// falloff is the Gaussian kernel's exponent at the median squared distance. Such a wide kernel is
// nearly linear, which suits vectors of thousands of values.
const falloff = 0.4

// A regressor scores every class from one kind of vector, by its kernel values against the landmarks.
type regressor struct {
	// Vectors are the landmarks'. A file of format 1 has them in Landmarks, which is otherwise nil.
	Vectors   vectorList
	Landmarks [][]int8
	// Linear selects the kernel Gain·x·y, which changes sign with x. Otherwise it is exp(−Gain·|x − y|²).
	Linear bool
	Gain   float32
	// Coefficients has a row for each class and a column for each landmark.
	Coefficients []float32

	// squares are the landmarks' squared lengths.
	squares []float32
}

func newRegressor(vectors [][]int8, landmarks []int) *regressor {
	r := &regressor{Vectors: pick(vectors, landmarks)}
	r.measureLandmarks()
	return r
}

func (r *regressor) measureLandmarks() {
	r.squares = make([]float32, len(r.Vectors))
	for l, v := range r.Vectors {
		r.squares[l] = float32(simd.DotInt8(v, v))
	}
}

// medianDistance returns the median squared distance between landmarks, and at least 1.
func (r *regressor) medianDistance() float32 {
	var distances []float32
	picks := spread(len(r.Vectors), 200)
	for n, i := range picks {
		for _, j := range picks[:n] {
			distances = append(distances, r.squares[i]+r.squares[j]-2*float32(simd.DotInt8(r.Vectors[i], r.Vectors[j])))
		}
	}
	return max(quantile(distances, 0.5), 1)
}

// kernelFromDots turns a vector's inner products with the landmarks into kernel values.
func (r *regressor) kernelFromDots(dots []float32, v []int8) {
	if r.Linear {
		for l := range dots {
			dots[l] *= r.Gain
		}
		return
	}
	square := float32(simd.DotInt8(v, v))
	for l, dot := range dots {
		// The floor keeps the logarithm of a kernel value finite.
		dots[l] = max(-r.Gain*max(square+r.squares[l]-2*dot, 0), -30)
	}
	simd.Exp(dots, dots)
}

// distance inverts the Gaussian kernel: it returns the squared distance behind one of its values.
func (r *regressor) distance(kernel float32) float64 {
	return max(0, -math.Log(float64(kernel))/float64(r.Gain))
}

// kernelRow returns the kernel between one vector and each landmark.
func (r *regressor) kernelRow(v []int8) []float32 {
	row := make([]float32, len(r.Vectors))
	for l, landmark := range r.Vectors {
		row[l] = float32(simd.DotInt8(v, landmark))
	}
	r.kernelFromDots(row, v)
	return row
}

// kernelMatrix returns the kernelRow of many vectors, several times faster.
func (r *regressor) kernelMatrix(al *algebra, vectors [][]int8) simd.Matrix {
	kernel, landmarks := simd.NewMatrix(len(vectors), len(r.Vectors)), simd.Pack(widen(r.Vectors))
	al.eachBlock(len(vectors), func(first, rows int) {
		simd.Mul(rowsOf(kernel, first, rows), widen(vectors[first:first+rows]), landmarks, nil)
		for i := first; i < first+rows; i++ {
			r.kernelFromDots(kernel.Row(i), vectors[i])
		}
	})
	return kernel
}

func widen(vectors [][]int8) simd.Matrix {
	m := simd.NewMatrix(len(vectors), len(vectors[0]))
	for i, v := range vectors {
		row := m.Row(i)[:len(v)]
		for j, value := range v {
			row[j] = float32(value)
		}
	}
	return m
}

// scores turns a kernelRow into a score for each class.
func (r *regressor) scores(kernel []float32) (scores []float32) {
	for coefficients := range slices.Chunk(r.Coefficients, len(kernel)) {
		scores = append(scores, simd.Dot(coefficients, kernel))
	}
	return scores
}

// restore checks a regressor that was read from a file.
func (r *regressor) restore(landmarks, length, classes int) error {
	if r.Vectors == nil {
		r.Vectors, r.Landmarks = r.Landmarks, nil
	}
	if len(r.Vectors) != landmarks || len(r.Coefficients) != landmarks*classes || !(r.Gain > 0) ||
		slices.ContainsFunc(r.Vectors, func(v []int8) bool { return len(v) != length }) {
		return fmt.Errorf("a regressor does not hold %d landmarks of %d values for %d classes", landmarks, length, classes)
	}
	r.measureLandmarks()
	return nil
}

// chooseLandmarks picks at most limit samples. A code's share grows with the root of its frequency,
// so that rare codes keep theirs, and a person's labels come first within a code.
func chooseLandmarks(samples []sample, limit int) []int {
	order := rand.New(rand.NewPCG(1, 1)).Perm(len(samples))
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Compare(indicator(samples[j].Trusted), indicator(samples[i].Trusted))
	})
	sizes, taken := map[irma.Code]float64{}, map[irma.Code]float64{}
	for _, s := range samples {
		sizes[s.Code]++
	}
	turn := make([]float64, len(samples))
	for _, i := range order {
		code := samples[i].Code
		turn[i] = taken[code] / math.Sqrt(sizes[code])
		taken[code]++
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(turn[i], turn[j]) })
	return slices.Sorted(slices.Values(order[:min(limit, len(order))]))
}

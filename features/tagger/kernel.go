package tagger

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/akin/features/internal/algebra"
	"example.com/akin/features/irma"
	"example.com/akin/internal/simd"
)

// maxLandmarks is the most training examples that a model keeps to compare images with. It bounds the model's size and
// the time to answer. Beyond it, the time to train grows only linearly with the number of examples.
const maxLandmarks = 3072

// falloff is the Gaussian kernel's exponent at the median squared distance. Such a wide kernel is
// nearly linear, which suits vectors of thousands of values.
const falloff = 0.4

// A regressor scores every class from one kind of vector, by its kernel values against the landmarks.
type regressor struct {
	// Vectors holds the vector of each landmark.
	Vectors vectorList
	// Landmarks is where a model file of version 1 keeps the vectors. It is nil once restore has moved them.
	Landmarks [][]int8
	// Linear selects the kernel Gain·x·y, which changes sign with x. Otherwise it is exp(−Gain·|x − y|²).
	Linear bool
	Gain   float32
	// Coefficients has a row for each class and a column for each landmark.
	Coefficients []float32

	// squaredNorms holds the squared length of each landmark's vector.
	squaredNorms []float32
}

// newRegressor makes a regressor from the vectors of the landmarks.
func newRegressor(landmarks [][]int8) *regressor {
	r := &regressor{Vectors: landmarks}
	r.measureLandmarks()
	return r
}

// measureLandmarks fills in squaredNorms.
func (r *regressor) measureLandmarks() {
	r.squaredNorms = make([]float32, len(r.Vectors))
	for l, v := range r.Vectors {
		r.squaredNorms[l] = float32(simd.DotInt8(v, v))
	}
}

// medianDistance returns the median squared distance between landmarks, and at least 1.
func (r *regressor) medianDistance() float32 {
	// The median is estimated from all pairs among this many landmarks.
	const maxPicks = 200
	var distances []float32
	picks := evenlySpaced(len(r.Vectors), maxPicks)
	for n, i := range picks {
		for _, j := range picks[:n] {
			dot := float32(simd.DotInt8(r.Vectors[i], r.Vectors[j]))
			distances = append(distances, r.squaredNorms[i]+r.squaredNorms[j]-2*dot)
		}
	}
	return max(quantile(distances, 0.5), 1)
}

// kernelFromDots turns the inner products of v with the landmarks into kernel values, in place.
func (r *regressor) kernelFromDots(dots []float32, v []int8) {
	if r.Linear {
		for l := range dots {
			dots[l] *= r.Gain
		}
		return
	}
	// This floor keeps a kernel value above zero, so that the method distance can take its logarithm.
	const leastExponent = -30
	squaredNorm := float32(simd.DotInt8(v, v))
	for l, dot := range dots {
		squaredDistance := max(squaredNorm+r.squaredNorms[l]-2*dot, 0)
		dots[l] = max(-r.Gain*squaredDistance, leastExponent)
	}
	simd.Exp(dots, dots)
}

// gaussian returns the Gaussian kernel between any two vectors.
func (r *regressor) gaussian(a, b []int8) float32 {
	return float32(math.Exp(-float64(r.Gain) * squaredDistanceBetween(a, b)))
}

func squaredDistanceBetween(a, b []int8) float64 {
	return float64(simd.DotInt8(a, a)) + float64(simd.DotInt8(b, b)) - 2*float64(simd.DotInt8(a, b))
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

// fillKernel sets each row of a matrix to the kernelRow of that row's vector, several times faster than one by one.
func (r *regressor) fillKernel(al *algebra.Algebra, kernel algebra.Tall, vectorOf func(row int) []int8) {
	length := len(r.Vectors[0])
	wideLandmarks := simd.NewMatrix(len(r.Vectors), length)
	widen(wideLandmarks, r.Vectors)
	landmarks := simd.Pack(wideLandmarks)
	al.EachBlock(kernel.Rows, func(first, rows int) {
		vectors := make([][]int8, rows)
		for n := range vectors {
			vectors[n] = vectorOf(first + n)
		}
		wide, releaseWide := algebra.Borrow(rows, length)
		defer releaseWide()
		widen(wide, vectors)

		block, releaseBlock := algebra.Borrow(rows, kernel.Cols)
		defer releaseBlock()
		simd.Mul(block, wide, landmarks, nil)
		for n, vector := range vectors {
			r.kernelFromDots(block.Row(n), vector)
		}
		kernel.WriteRows(first, block.Data)
	})
}

// widen copies vectors of bytes into the rows of a matrix.
func widen(m simd.Matrix, vectors [][]int8) {
	for i, v := range vectors {
		row := m.Row(i)[:len(v)]
		for j, value := range v {
			row[j] = float32(value)
		}
	}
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
		// This is a file of version 1.
		r.Vectors = r.Landmarks
		r.Landmarks = nil
	}
	hasBadVector := slices.ContainsFunc(r.Vectors, func(v []int8) bool { return len(v) != length })
	hasRightShape := len(r.Vectors) == landmarks && len(r.Coefficients) == landmarks*classes && !hasBadVector
	hasGain := r.Gain > 0
	if !hasRightShape || !hasGain {
		return fmt.Errorf("a regressor does not hold %d landmarks of %d values for %d classes", landmarks, length, classes)
	}
	r.measureLandmarks()
	return nil
}

// chooseLandmarks returns the indexes of at most limit samples, in ascending order. A code's share of them grows with
// the square root of its frequency, so that rare codes keep theirs. Within a code, a person's labels come first.
func chooseLandmarks(samples []sample, limit int) []int {
	// The order is random but repeatable, with the trusted samples moved to the front.
	order := rand.New(rand.NewPCG(1, 1)).Perm(len(samples))
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Compare(indicator(samples[j].Trusted), indicator(samples[i].Trusted))
	})
	frequency := map[irma.Code]float64{}
	for _, s := range samples {
		frequency[s.Code]++
	}
	// The nth sample of a code, counting from 0, has the rank n / √frequency. The lowest ranks are chosen.
	ranks := make([]float64, len(samples))
	ranked := map[irma.Code]float64{}
	for _, i := range order {
		code := samples[i].Code
		ranks[i] = ranked[code] / math.Sqrt(frequency[code])
		ranked[code]++
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(ranks[i], ranks[j]) })
	chosen := order[:min(limit, len(order))]
	return slices.Sorted(slices.Values(chosen))
}

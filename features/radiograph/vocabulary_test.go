package radiograph

import (
	"encoding/binary"
	"flag"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/akin/internal/simd"
)

var update = flag.Bool("update", false, "write vocabulary.bin; then raise SignatureVersion and tagger.ModelVersion")

// shadowgram draws what X-rays would show of a heap of bent ellipsoids, some hollow and some of air.
func shadowgram(seed uint64, side int) *image.Gray {
	r := rand.New(rand.NewPCG(seed, 0))
	depth := make([]float64, side*side)
	for i := range 8 + r.IntN(72) {
		size := (0.25 + 0.5*r.Float64()) * math.Pow(float64(i+1), -0.6)
		elongation := math.Exp(2 * r.Float64())
		length := size * math.Pow(elongation, 0.7)
		width := size / math.Pow(elongation, 0.3)
		angle := math.Pi * r.Float64()
		if r.Float64() < 0.4 { // patients are mostly lined up with the detector
			angle = 0.2*r.NormFloat64() + math.Pi/2*float64(min(r.IntN(3), 1))
		}
		sin, cos := math.Sincos(angle)
		cx, cy := r.Float64(), r.Float64()
		bend := r.NormFloat64()
		// Half of the ellipsoids have no cavity.
		cavity := float64(r.IntN(2)) * (0.5 + 0.4*r.Float64())
		density := math.Sqrt(size)
		if r.Float64() < 0.3 {
			density *= -0.6
		}
		for p := range depth {
			x := float64(p%side)/float64(side) - cx
			y := float64(p/side)/float64(side) - cy
			// u runs along the ellipsoid, and v across it.
			u := x*cos + y*sin
			v := y*cos - x*sin + bend*u*u
			q := u*u/(length*length) + v*v/(width*width)
			if q < 1 {
				depth[p] += density * (math.Sqrt(1-q) - 0.8*math.Sqrt(max(0, cavity-q)))
			}
		}
	}
	noise := 0.05 * r.Float64() * stat.StdDev(depth, nil)
	for p := range depth {
		depth[p] += noise * r.NormFloat64()
	}
	img := image.NewGray(image.Rect(0, 0, side, side))
	low, high := slices.Min(depth), slices.Max(depth)
	for p, v := range depth {
		img.Pix[p] = uint8(255 * (v - low) / (high - low))
	}
	return img
}

// everyNth returns a visitor that keeps the first cols values of one row in n.
func everyNth(n, cols int, kept *[]float32) func(simd.Matrix) {
	seen := 0
	return func(m simd.Matrix) {
		for i := range m.Rows {
			seen++
			if seen%n == 0 {
				*kept = append(*kept, m.Row(i)[:cols]...)
			}
		}
	}
}

// fitProjection finds the principal components of the planes' patches, and whitens them three quarters of the way.
func (v *vocabulary) fitProjection(planes []plane) {
	var sample []float32
	keep := everyNth(17, patchLen, &sample)
	w := new(workspace)
	patch := simd.NewMatrix(1, patchLen)
	for _, p := range planes {
		for _, grid := range w.grids(p, newScales(p)) {
			w.eachPatch(grid, func(roots []float32, gain, _, _ float32) {
				simd.Scale(patch.Data, roots, gain)
				keep(patch)
			})
		}
	}
	data := mat.NewDense(len(sample)/patchLen, patchLen, nil)
	for i, value := range sample {
		data.Set(i/patchLen, i%patchLen, float64(value))
	}
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, data, nil)
	var eigen mat.EigenSym
	var axes mat.Dense
	eigen.Factorize(&covariance, true)
	eigen.VectorsTo(&axes)
	// The eigenvalues come in ascending order. Each component is scaled by its variance to the power −⅜, which leaves
	// it the fourth root of that variance, and then all by one factor that makes those sum to 1.
	variances := eigen.Values(nil)[patchLen-components:]
	total := 0.0
	for _, variance := range variances {
		total += math.Pow(variance, 0.25)
	}
	for i := range patchLen {
		mean := stat.Mean(mat.Col(nil, i, data), nil)
		for c, variance := range variances {
			weight := axes.At(i, patchLen-components+c) * math.Pow(variance, -0.375) / math.Sqrt(total)
			v.Projection[c][i] = float32(weight)
			v.Offset[c] -= float32(weight * mean)
		}
	}
}

// samplePoints returns some of the planes' points.
func (v *vocabulary) samplePoints(planes []plane) simd.Matrix {
	var sample []float32
	keep := everyNth(7, pointLen, &sample)
	prepared := v.prepared()
	w := new(workspace)
	for _, p := range planes {
		prepared.points(w, w.grids(p, newScales(p)), keep)
	}
	return simd.MatrixOf(len(sample)/pointLen, pointLen, sample)
}

// assign makes one step of k-means. It returns the mean of the points nearest to each word, and the points' deviation
// from their words.
func (v *vocabulary) assign(points simd.Matrix) (means [words][pointDims]float32, spread [pointDims]float32) {
	affinities := simd.NewMatrix(points.Rows, words)
	var rounded simd.Quantized
	rounded.Set(points)
	v.prepared().affinity.Apply(affinities, &rounded)
	var counts [words]float32
	for i := range points.Rows {
		k := slices.Index(affinities.Row(i), slices.Max(affinities.Row(i)))
		counts[k]++
		for d, value := range points.Row(i)[:pointDims] {
			means[k][d] += (value - means[k][d]) / counts[k]
			spread[d] += (value - v.Words[k][d]) * (value - v.Words[k][d]) / float32(points.Rows)
		}
	}
	for d := range spread {
		spread[d] = sqrt(spread[d])
	}
	return means, spread
}

// TestVocabularyIsFittedToGeneratedImages is the generator of vocabulary.bin. Processors round
// differently and k-means magnifies that, so it compares how well the words fit, not their values.
func TestVocabularyIsFittedToGeneratedImages(t *testing.T) {
	var planes []plane
	for seed := range uint64(150) {
		planes = append(planes, findField(shadowgram(seed, fieldSide)).plane())
	}
	v := new(vocabulary)
	v.fitProjection(planes)
	points := v.samplePoints(planes)
	for k := range v.Words {
		copy(v.Words[k][:], points.Row(k*points.Rows/words))
	}
	v.Spread[0] = 1 // any spread ranks the words alike
	for range 12 {
		v.Words, v.Spread = v.assign(points)
	}
	if *update {
		file, _ := binary.Append(nil, binary.LittleEndian, v)
		if err := os.WriteFile("vocabulary.bin", file, 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	builtin := builtinVocabulary().vocabulary
	_, spread := builtin.assign(builtin.samplePoints(planes))
	got := simd.Dot(spread[:], spread[:])
	want := simd.Dot(v.Spread[:], v.Spread[:])
	if !(simd.Abs(got/want-1) < 0.01) {
		t.Errorf("the built-in words leave a variance of %v and fresh ones %v: fit them again with -update", got, want)
	}
}

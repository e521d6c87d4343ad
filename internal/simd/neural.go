package simd

import (
	"math"
	"slices"
)

//go:generate go run ./gen -out neural_amd64.s -stubs neural_amd64.go -pkg simd neural

// Softmax replaces each row with its exponentials, divided by their sum. The length must be a
// multiple of 16; pad with −Inf, whose weight is below 10⁻²¹.
func Softmax(m Matrix) {
	m.check()
	checkMultiple(m.Cols, floatBlock)
	var scratch [softmaxRows]float32
	for i := 0; i < m.Rows && m.Cols > 0; i += softmaxRows {
		rows := min(softmaxRows, m.Rows-i)
		softmaxBlocks(m.Data[i*m.Stride:], m.Stride, m.Cols, scratch[:rows])
	}
}

// softmaxRows is the number of rows that go through each step together. The processor can then
// start on the next row while it waits for the sums of the last.
const softmaxRows = 24

// softmaxGo works on as many rows as scratch has values. Only the assembly stores anything in scratch.
func softmaxGo(m []float32, mStride, cols int, scratch []float32) {
	for row := range scratch {
		v := m[row*mStride:][:cols]
		largest := slices.Max(v)
		sum := 0.0
		for i, x := range v {
			e := math.Exp(float64(x - largest))
			v[i] = float32(e)
			sum += e
		}
		for i := range v {
			v[i] /= float32(sum)
		}
	}
}

// GELU multiplies each value by the normal distribution function of itself: the exact form,
// not the approximation by tanh. The length must be a multiple of 16.
func GELU(v []float32) {
	checkMultiple(len(v), floatBlock)
	geluBlocks(v)
}

func geluGo(v []float32) {
	for i, x := range v {
		v[i] = x * float32(1+math.Erf(float64(x)/math.Sqrt2)) / 2
	}
}

// LayerNorm sets dst to gain·(src − mean)/√(variance + epsilon) + bias. All have one length,
// a multiple of 16, and dst may be src.
func LayerNorm(dst, src, gain, bias []float32, epsilon float32) {
	checkMultiple(len(src), floatBlock)
	checkLengths(len(dst), len(src))
	checkLengths(len(gain), len(src))
	checkLengths(len(bias), len(src))
	layerNormBlocks(dst, src, gain, bias, 1/float32(len(src)), epsilon)
}

// layerNormGo is given perValue, which is 1 over the length.
func layerNormGo(dst, src, gain, bias []float32, perValue, epsilon float32) {
	var mean, squares float32
	for _, x := range src {
		mean += x
	}
	mean *= perValue
	for _, x := range src {
		squares += (x - mean) * (x - mean)
	}
	scale := float32(1 / math.Sqrt(float64(squares*perValue+epsilon)))
	for i, x := range src {
		dst[i] = (x-mean)*scale*gain[i] + bias[i]
	}
}

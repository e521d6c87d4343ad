package index

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"example.com/akin/features/radiograph"
	"example.com/akin/internal/simd"
)

// A projection turns keys into sketches, by principal component analysis.
type projection struct {
	axes *simd.Packed
	// offset moves the mean key to the origin.
	offset [sketchLen]float32
	// scale is the same for every axis, so that distances keep their proportions.
	scale float32
}

// fitProjection finds the axes along which some keys vary most, and the scale at which they fill the range of int8.
func fitProjection(keys []radiograph.Key) projection {
	centred, mean := centre(keys)
	axes := principalAxes(centred)
	p := projection{axes: simd.Pack(axes)}
	for a := range sketchLen {
		p.offset[a] = -simd.Dot(axes.Row(a), mean[:])
	}

	largest := float32(1)
	p.coordinates(keys, func(_ int, along []float32) {
		for _, v := range along {
			largest = max(largest, v, -v)
		}
	})
	p.scale = math.MaxInt8 / largest
	return p
}

// centre returns the keys less their mean, one to a column, and the mean.
func centre(keys []radiograph.Key) (centred simd.Matrix, mean [keyLen]float32) {
	centred = simd.NewMatrix(keyLen, len(keys))
	for d := range mean {
		row := centred.Row(d)
		for i := range row {
			row[i] = float32(keys[i][d])
			mean[d] += row[i]
		}
		mean[d] /= float32(len(keys))
		for i := range row {
			row[i] -= mean[d]
		}
	}
	return centred, mean
}

// principalAxes returns the sketchLen directions of greatest variance, one to a row.
func principalAxes(centred simd.Matrix) simd.Matrix {
	scatter := simd.NewMatrix(keyLen, keyLen)
	simd.Mul(scatter, centred, simd.Pack(centred), nil)
	symmetric := mat.NewSymDense(keyLen, nil)
	for i, v := range scatter.Data {
		symmetric.SetSym(i/keyLen, i%keyLen, float64(v))
	}

	axes := simd.NewMatrix(sketchLen, keyLen)
	var eigen mat.EigenSym
	if !eigen.Factorize(symmetric, true) {
		// The iteration did not converge. Evenly spaced bytes of the key still make a usable sketch.
		for a := range sketchLen {
			axes.Row(a)[a*keyLen/sketchLen] = 1
		}
		return axes
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	for a := range sketchLen {
		// The eigenvectors come in the order of rising variance.
		column := keyLen - 1 - a
		axis := axes.Row(a)
		for d := range axis {
			axis[d] = float32(vectors.At(d, column))
		}
	}
	return axes
}

// coordinates calls visit with each key's coordinates along the axes.
func (p *projection) coordinates(keys []radiograph.Key, visit func(i int, along []float32)) {
	// So many keys fit in the first-level cache.
	const batch = 24
	var (
		in  [batch * keyLen]float32
		out [batch * sketchLen]float32
	)
	for start := 0; start < len(keys); start += batch {
		n := min(batch, len(keys)-start)
		for i := range n {
			row := (*[keyLen]float32)(in[i*keyLen:])
			for d, v := range &keys[start+i] {
				row[d] = float32(v)
			}
		}
		along := simd.MatrixOf(n, sketchLen, out[:])
		simd.Mul(along, simd.MatrixOf(n, keyLen, in[:]), p.axes, p.offset[:])
		for i := range n {
			visit(start+i, along.Row(i))
		}
	}
}

// apply sets out[i] to the sketch of keys[i].
func (p *projection) apply(out []sketch, keys []radiograph.Key) {
	p.coordinates(keys, func(i int, along []float32) {
		for a, v := range along {
			// The conversion truncates. With 128 added the value is positive, so that a further half rounds it.
			shifted := int32(v*p.scale + 128.5)
			out[i][a] = int8(min(max(shifted, 0), 255) - 128)
		}
	})
}

// of returns the sketch of one key.
func (p *projection) of(key *radiograph.Key) sketch {
	var out [1]sketch
	p.apply(out[:], []radiograph.Key{*key})
	return out[0]
}

package search

import (
	"runtime"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/mat"

	"example.com/akin/features/radiograph"
	"example.com/akin/internal/simd"
)

// A sketch is a key's place along the principal axes of the stored keys.
type sketch = [32]int8

const (
	keyLen, sketchLen = len(radiograph.Key{}), len(sketch{})
	// sampleSize is how many keys the axes are fitted to.
	sampleSize = 8192
)

// sketches has a block for each of the index's.
type sketches struct {
	projection
	blocks []*[blockSize]sketch
}

// sketchAll fits a projection to the size entries in the blocks, and applies it on all cores.
func sketchAll(blocks []*block, size int) *sketches {
	s := &sketches{fitProjection(sample(blocks, size)), make([]*[blockSize]sketch, len(blocks))}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for n, b := range blocks {
		if b != nil {
			s.blocks[n] = new([blockSize]sketch)
			group.Go(func() error { s.apply(s.blocks[n][:], b.keys[:]); return nil })
		}
	}
	_ = group.Wait() // nothing can fail
	return s
}

// sample takes keys at even steps, so the same entries always give the same sketches.
func sample(blocks []*block, size int) (keys []radiograph.Key) {
	seen := 0
	for _, b := range blocks {
		for i := 0; b != nil && i < blockSize; i++ {
			if b.classes[i] == 0 {
				continue
			}
			if seen++; int64(seen)*sampleSize > int64(len(keys))*int64(size) {
				keys = append(keys, b.keys[i])
			}
		}
	}
	return keys
}

// A projection turns keys into sketches.
type projection struct {
	axes   *simd.Packed
	offset [sketchLen]float32
	// scale is the same for every axis, so that distances keep their proportions.
	scale float32
}

func fitProjection(keys []radiograph.Key) projection {
	var mean [keyLen]float32
	centred := simd.NewMatrix(keyLen, len(keys))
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
	scatter, symmetric := simd.NewMatrix(keyLen, keyLen), mat.NewSymDense(keyLen, nil)
	simd.Mul(scatter, centred, simd.Pack(centred), nil)
	for i, v := range scatter.Data {
		symmetric.SetSym(i/keyLen, i%keyLen, float64(v))
	}
	// The eigenvectors come in the order of rising variance. Should the iteration fail, the sketches are samples of the keys.
	var (
		eigen   mat.EigenSym
		vectors mat.Dense
	)
	if eigen.Factorize(symmetric, true) {
		eigen.VectorsTo(&vectors)
	}
	p, axes, reach := projection{}, simd.NewMatrix(sketchLen, keyLen), float32(1)
	for a := range sketchLen {
		axis := axes.Row(a)
		if vectors.IsEmpty() {
			axis[a*keyLen/sketchLen] = 1
		} else {
			for d := range axis {
				axis[d] = float32(vectors.At(d, keyLen-1-a))
			}
		}
		p.offset[a] = -simd.Dot(axis, mean[:])
	}
	p.axes = simd.Pack(axes)
	p.coordinates(keys, func(_ int, along []float32) {
		for _, v := range along {
			reach = max(reach, v, -v)
		}
	})
	p.scale = 127 / reach
	return p
}

// coordinates calls visit with each key's coordinates along the axes.
func (p *projection) coordinates(keys []radiograph.Key, visit func(i int, along []float32)) {
	const batch = 24 // stays in the first-level cache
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

func (p *projection) apply(out []sketch, keys []radiograph.Key) {
	p.coordinates(keys, func(i int, along []float32) {
		for a, v := range along {
			out[i][a] = int8(min(max(int32(v*p.scale+128.5), 0), 255) - 128)
		}
	})
}

func (p *projection) of(key *radiograph.Key) sketch {
	var out [1]sketch
	p.apply(out[:], []radiograph.Key{*key})
	return out[0]
}

package index

import (
	"runtime"

	"golang.org/x/sync/errgroup"

	"example.com/akin/features/radiograph"
)

// A sketch holds a key's coordinates along the principal axes of the stored keys.
type sketch = [32]int8

const (
	keyLen    = len(radiograph.Key{})
	sketchLen = len(sketch{})
	// sampleSize is how many keys the axes are fitted to.
	sampleSize = 8192
)

// sketches holds the sketch of every entry, in blocks that correspond to those of the index.
type sketches struct {
	projection
	blocks []*[blockSize]sketch
}

// sketchAll fits a projection to the entries in the blocks, of which there are size, and applies it on all cores.
func sketchAll(blocks []*block, size int) *sketches {
	s := &sketches{
		projection: fitProjection(sampleKeys(blocks, size)),
		blocks:     make([]*[blockSize]sketch, len(blocks)),
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for n, b := range blocks {
		if b == nil {
			continue
		}
		s.blocks[n] = new([blockSize]sketch)
		group.Go(func() error {
			s.apply(s.blocks[n][:], b.keys[:])
			return nil
		})
	}
	_ = group.Wait() // Nothing can fail.
	return s
}

// sampleKeys takes sampleSize keys at even steps, so the same entries always give the same sketches.
func sampleKeys(blocks []*block, size int) []radiograph.Key {
	var keys []radiograph.Key
	var seen int64
	for _, b := range blocks {
		if b == nil {
			continue
		}
		for slot := range blockSize {
			if b.classes[slot] == noClass {
				continue
			}
			seen++
			// A key is taken whenever the share that has been seen is ahead of the share of the sample that is full.
			if seen*sampleSize > int64(len(keys))*int64(size) {
				keys = append(keys, b.keys[slot])
			}
		}
	}
	return keys
}

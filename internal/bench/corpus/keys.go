package corpus

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/akin/features/radiograph"
	"example.com/akin/internal/bench/rig"
)

const (
	// One image in queryShare is a query, and has no part in the stored keys.
	queryShare = 5
	// neighbourhood is how many described keys a generated one is mixed from. Most are of other images.
	neighbourhood = 64
)

// Keys is a source of any number of keys that are distributed like those of real radiographs.
type Keys struct {
	// Described come from [radiograph.View.Signature], on variations of the images.
	Described []radiograph.Key
	// Queries are the keys of other images, unvaried.
	Queries []radiograph.Key

	neighbours [][neighbourhood]uint32
	centres    []radiograph.Key
}

// DescribeKeys computes so many keys for each radiograph: one of the image as it is, and the rest of variations.
func DescribeKeys(t testing.TB, copies int) *Keys {
	files := radiographFiles(t)
	isQuery := func(file int) bool { return file%queryShare == 0 }
	byFile := make([][]radiograph.Key, len(files))
	err := Each(len(files), func(i int) error {
		img, err := workingCopy(files[i])
		if err != nil {
			return err
		}
		byFile[i] = append(byFile[i], keyOf(img))
		if isQuery(i) {
			return nil
		}
		for n := 1; n < copies; n++ {
			byFile[i] = append(byFile[i], keyOf(Vary(img, i*copies+n)))
		}
		return nil
	})
	rig.Check(t, err)

	k := new(Keys)
	for i, keys := range byFile {
		if isQuery(i) {
			k.Queries = append(k.Queries, keys...)
		} else {
			k.Described = append(k.Described, keys...)
		}
	}
	k.neighbours = make([][neighbourhood]uint32, len(k.Described))
	k.centres = make([]radiograph.Key, len(k.Described))
	err = Each(len(k.Described), func(i int) error {
		k.findNeighbourhood(i)
		return nil
	})
	rig.Check(t, err)
	return k
}

func keyOf(img *image.Gray) radiograph.Key { return radiograph.NewView(img).Signature().Key }

// findNeighbourhood stores the nearest keys to described key i, and their mean.
func (k *Keys) findNeighbourhood(i int) {
	var sum [len(radiograph.Key{})]int
	for n, neighbour := range Nearest(&k.Described[i], k.Described, neighbourhood) {
		k.neighbours[i][n] = uint32(neighbour)
		for dimension, value := range &k.Described[neighbour] {
			sum[dimension] += int(value)
		}
	}
	for dimension, total := range sum {
		k.centres[i][dimension] = byte((total + neighbourhood/2) / neighbourhood)
	}
}

// At returns key number n. The described keys come first. Each later one is the centre of a
// described key's neighbourhood, plus or minus half the offsets of four members. That keeps the
// neighbourhood's mean and covariance, so a new key is as far from its sources as they are from each other.
func (k *Keys) At(n int) (key radiograph.Key) {
	if n < len(k.Described) {
		return k.Described[n]
	}
	r := rand.New(rand.NewPCG(uint64(n), 2))
	anchor := r.IntN(len(k.Described))
	member := func() *radiograph.Key { return &k.Described[k.neighbours[anchor][r.IntN(neighbourhood)]] }
	centre := &k.centres[anchor]
	a, b, c, d := member(), member(), member(), member()
	for i := range key {
		doubled := 2*int(centre[i]) + int(a[i]) + int(b[i]) - int(c[i]) - int(d[i])
		// Halves are rounded up and down in turn, so that the rounding has no bias.
		value := (doubled + i%2) >> 1
		key[i] = byte(min(max(value, 0), 255))
	}
	return key
}

// First returns the first n keys.
func (k *Keys) First(n int) []radiograph.Key {
	keys := make([]radiograph.Key, n)
	for i := range keys {
		keys[i] = k.At(i)
	}
	return keys
}

// Nearest returns the indices of the n keys nearest to the query, by comparing all. Of equals, the earlier wins.
func Nearest(query *radiograph.Key, keys []radiograph.Key, n int) []int {
	distances := make([]uint32, len(keys))
	radiograph.KeyDistances(query, keys, distances)
	// The comparison never says "equal", so that a key is inserted after those at the same distance.
	afterEquals := func(j int, distance uint32) int {
		if distances[j] <= distance {
			return -1
		}
		return 1
	}
	var best []int
	for i, d := range distances {
		if len(best) < n || d < distances[best[n-1]] {
			place, _ := slices.BinarySearchFunc(best, d, afterEquals)
			best = slices.Insert(best[:min(len(best), n-1)], place, i)
		}
	}
	return best
}

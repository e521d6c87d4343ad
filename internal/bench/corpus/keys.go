package corpus

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/akin/features/radiograph"
	"example.com/akin/internal/bench/rig"
)

const (
	// Every queryShare-th image is a query, and has no part in the stored keys.
	queryShare = 5
	// neighbourhood is how many described keys an extended one is mixed from. Most are of other images.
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

// DescribeKeys describes each radiograph so many times: as it is, and then varied.
func DescribeKeys(t testing.TB, copies int) *Keys {
	files, k := radiographFiles(t), new(Keys)
	byFile := make([][]radiograph.Key, len(files))
	rig.Check(t, Each(len(files), func(i int) error {
		img, err := workingCopy(files[i])
		if err != nil {
			return err
		}
		byFile[i] = append(byFile[i], radiograph.NewView(img).Signature().Key)
		for n := 1; n < copies && i%queryShare != 0; n++ {
			byFile[i] = append(byFile[i], radiograph.NewView(Vary(img, i*copies+n)).Signature().Key)
		}
		return nil
	}))
	for i, keys := range byFile {
		if i%queryShare == 0 {
			k.Queries = append(k.Queries, keys...)
		} else {
			k.Described = append(k.Described, keys...)
		}
	}
	k.neighbours, k.centres = make([][neighbourhood]uint32, len(k.Described)), make([]radiograph.Key, len(k.Described))
	rig.Check(t, Each(len(k.Described), func(i int) error {
		var sum [len(radiograph.Key{})]int
		for n, neighbour := range Nearest(&k.Described[i], k.Described, neighbourhood) {
			k.neighbours[i][n] = uint32(neighbour)
			for d, v := range &k.Described[neighbour] {
				sum[d] += int(v)
			}
		}
		for d, v := range sum {
			k.centres[i][d] = byte((v + neighbourhood/2) / neighbourhood)
		}
		return nil
	}))
	return k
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
	centre, a, b, c, d := &k.centres[anchor], member(), member(), member(), member()
	for i := range key {
		key[i] = byte(min(max((2*int(centre[i])+int(a[i])+int(b[i])-int(c[i])-int(d[i])+i%2)>>1, 0), 255))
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

// Nearest returns the places of the n keys nearest to the query, by comparing all. Of equals, the earlier wins.
func Nearest(query *radiograph.Key, keys []radiograph.Key, n int) []int {
	distances := make([]uint32, len(keys))
	radiograph.KeyDistances(query, keys, distances)
	var best []int
	for i, d := range distances {
		if len(best) < n || d < distances[best[n-1]] {
			place, _ := slices.BinarySearchFunc(best, d, func(j int, d uint32) int { return 2*(int(distances[j])-int(d)) - 1 })
			best = slices.Insert(best[:min(len(best), n-1)], place, i)
		}
	}
	return best
}

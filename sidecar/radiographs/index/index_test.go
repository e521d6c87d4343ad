package index

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

// entry is the pair of arguments that [Index.Put] takes.
type entry struct {
	record.Facets
	key radiograph.Key
}

func classOf(archive, modality string, code irma.Code) record.Class {
	instance := record.Instance{Archive: archive, Modality: modality, Tagging: &record.Tagging{Code: code}}
	return instance.Facets().Class
}

func onlyModality(modality string) map[string][]string {
	return map[string][]string{"modality": {modality}}
}

func randomKey(r *rand.Rand) (key radiograph.Key) {
	for i := range key {
		key[i] = byte(r.IntN(256))
	}
	return key
}

func l1(a, b *radiograph.Key) (sum int) {
	for i := range a {
		sum += max(int(a[i])-int(b[i]), int(b[i])-int(a[i]))
	}
	return sum
}

func randomEntry(r *rand.Rand, id int64) *entry {
	pick := func(values ...string) string { return values[r.IntN(len(values))] }
	e := &entry{key: randomKey(r)}
	e.Instance = id
	e.Patient = fmt.Sprint(r.IntN(20))
	e.Date = pick("", "20200101", "20240131")
	code := irma.MustParseCode(pick("1111-120-500-700", "111*-2**-414-***", "****-***-***-***"))
	e.Class = classOf(pick("a", "b"), pick("CR", "DX"), code)
	return e
}

func TestNearestEqualsAFilteredSortOfEverything(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	x := New()
	live := map[int64]*entry{}
	for range 9000 {
		id := 1 + r.Int64N(7000)
		if r.IntN(10) == 0 {
			x.Remove(id)
			delete(live, id)
			continue
		}
		e := randomEntry(r, id)
		live[id] = e
		x.Put(e.Facets, &e.key)
	}

	chest, _ := irma.ParsePrefix("*-*-5")
	chestInB := classOf("b", "DX", irma.MustParseCode("1111-120-500-700"))
	for name, c := range map[string]struct {
		filter record.Filter
		wanted func(*entry) bool
	}{
		"all":        {record.Filter{}, func(*entry) bool { return true }},
		"no archive": {record.Filter{Archives: []string{}}, func(*entry) bool { return false }},
		"class": {
			record.Filter{Archives: []string{"b"}, Header: onlyModality("DX"), Code: chest},
			func(e *entry) bool { return e.Class == chestInB },
		},
		"from": {record.Filter{From: "20240131"}, func(e *entry) bool { return e.Date == "20240131" }},
		"to":   {record.Filter{To: "20200101"}, func(e *entry) bool { return e.Date == "20200101" }},
		"patients": {
			record.Filter{NotPatients: []string{"1", "2"}},
			func(e *entry) bool { return e.Patient != "1" && e.Patient != "2" },
		},
	} {
		query := randomKey(r)
		var want []int64
		distance := map[int64]int{}
		counts := map[string]int{}
		for id, e := range live {
			if c.wanted(e) != c.filter.Admits(e.Facets) {
				t.Fatalf("%s: the filter's own definition disagrees about %+v", name, e.Facets)
			}
			if c.wanted(e) {
				want = append(want, id)
				distance[id] = l1(&query, &e.key)
				counts[e.Archive]++
			}
		}
		if got := x.CountByArchive(c.filter); c.filter.OnlyTestsClass() && !maps.Equal(got, counts) {
			t.Errorf("%s: the counts are %v, want %v", name, got, counts)
		}
		slices.SortFunc(want, func(a, b int64) int { return cmp.Or(distance[a]-distance[b], int(a-b)) })
		for _, n := range []int{1, 100, 10_000} {
			got := x.Nearest(&query, c.filter, n)
			if !slices.Equal(got, want[:min(n, len(want))]) {
				t.Errorf("%s, %d nearest: got %d, which differ from a plain sort", name, n, len(got))
			}
		}
	}
}

func TestNeitherAMisleadingSampleNorSeveralCoresChangeAnAnswer(t *testing.T) {
	const (
		size = sampleStep * blockSize
		n    = 100
	)
	// Each case says which blocks hold keys near the query, by their distance from the block that is sampled.
	for name, near := range map[string]func(fromSample int64) bool{
		"fair":      func(int64) bool { return true },
		"too near":  func(block int64) bool { return block == 0 },
		"too far":   func(block int64) bool { return block == 1 || block == 2 },
		"all equal": func(int64) bool { return false },
	} {
		for _, c := range []struct{ blocks, sampled int64 }{
			{blocks: sampleStep, sampled: sampleStep / 2},
			{blocks: 2 * blocksPerCore, sampled: blocksPerCore / sampleBlocks},
		} {
			r := rand.New(rand.NewPCG(1, 2))
			x := New()
			// A distant entry with a high ID gives the index its number of blocks.
			x.Put(record.Facets{Instance: c.blocks*blockSize - 1}, &radiograph.Key{255, 255, 255})
			want := make([]match, size)
			for i := range int64(size) {
				id := (c.sampled-sampleStep/2)*blockSize + i
				key := radiograph.Key{255, 255}
				if near(id/blockSize - c.sampled) {
					key = radiograph.Key{byte(r.Int()), byte(r.Int())}
				}
				x.Put(record.Facets{Instance: id}, &key)
				want[i] = newMatch(uint32(key[0])+uint32(key[1]), id)
			}
			slices.Sort(want)
			got := x.Nearest(new(radiograph.Key), record.Filter{}, n)
			if !slices.EqualFunc(got, want[:n], func(id int64, m match) bool { return id == m.id() }) {
				t.Errorf("%s, %d blocks: the %d nearest differ from a plain sort", name, c.blocks, len(got))
			}
		}
	}
}

package search

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
)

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

func TestNearestEqualsAFilteredSortOfEverything(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(values ...string) string { return values[r.IntN(len(values))] }
	index, live := NewIndex(), map[int64]*Entry{}
	for range 9000 {
		id := 1 + r.Int64N(7000)
		if r.IntN(10) == 0 {
			index.Remove(id)
			delete(live, id)
			continue
		}
		live[id] = &Entry{ID: id, Key: randomKey(r), Patient: fmt.Sprint(r.IntN(20)), Date: pick("", "20200101", "20240131"), Class: Class{
			Archive: pick("a", "b"), Modality: pick("CR", "DX"), Code: irma.MustParseCode(pick("1111-120-500-700", "111*-2**-414-***", "****-***-***-***")),
		}}
		index.Put(live[id])
	}
	chest, _ := irma.ParsePrefix("*-*-5")
	for name, c := range map[string]struct {
		filter Filter
		wanted func(*Entry) bool
	}{
		"all":        {Filter{}, func(*Entry) bool { return true }},
		"no archive": {Filter{Archives: []string{}}, func(*Entry) bool { return false }},
		"class":      {Filter{Archives: []string{"b"}, Modalities: []string{"DX"}, Code: chest}, func(e *Entry) bool { return e.Archive == "b" && e.Modality == "DX" && e.Code[irma.Anatomy] == "500" }},
		"from":       {Filter{From: "20240131"}, func(e *Entry) bool { return e.Date == "20240131" }},
		"to":         {Filter{To: "20200101"}, func(e *Entry) bool { return e.Date == "20200101" }},
		"patients":   {Filter{NotPatients: []string{"1", "2"}}, func(e *Entry) bool { return e.Patient != "1" && e.Patient != "2" }},
	} {
		query := randomKey(r)
		var want []int64
		distance := map[int64]int{}
		for id, e := range live {
			if c.wanted(e) {
				want, distance[id] = append(want, id), l1(&query, &e.Key)
			}
		}
		slices.SortFunc(want, func(a, b int64) int { return cmp.Or(distance[a]-distance[b], int(a-b)) })
		for _, n := range []int{1, 100, 10_000} {
			if got := index.Nearest(&query, c.filter, n); !slices.Equal(got, want[:min(n, len(want))]) {
				t.Errorf("%s, %d nearest: got %d, which differ from a plain sort", name, n, len(got))
			}
		}
	}
}

func TestNeitherAMisleadingSampleNorSeveralCoresChangeAnAnswer(t *testing.T) {
	const size, n = sampleStep * blockSize, 100
	for name, near := range map[string]func(fromSample int64) bool{
		"fair":      func(int64) bool { return true },
		"too near":  func(block int64) bool { return block == 0 },
		"too far":   func(block int64) bool { return block == 1 || block == 2 },
		"all equal": func(int64) bool { return false },
	} {
		for blocks, sampled := range map[int64]int64{sampleStep: sampleStep / 2, 2 * blocksPerCore: blocksPerCore / sampleBlocks} {
			r, index, want := rand.New(rand.NewPCG(1, 2)), NewIndex(), make([]match, size)
			index.Put(&Entry{ID: blocks*blockSize - 1, Key: radiograph.Key{255, 255, 255}})
			for i := range int64(size) {
				e := Entry{ID: (sampled-sampleStep/2)*blockSize + i, Key: radiograph.Key{255, 255}}
				if near(e.ID/blockSize - sampled) {
					e.Key = radiograph.Key{byte(r.Int()), byte(r.Int())}
				}
				index.Put(&e)
				want[i] = newMatch(uint32(e.Key[0])+uint32(e.Key[1]), e.ID)
			}
			slices.Sort(want)
			got := index.Nearest(new(radiograph.Key), Filter{}, n)
			if !slices.EqualFunc(got, want[:n], func(id int64, m match) bool { return id == m.id() }) {
				t.Errorf("%s, %d blocks: the %d nearest differ from a plain sort", name, blocks, len(got))
			}
		}
	}
}

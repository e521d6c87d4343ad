package main

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"time"

	"golang.org/x/sys/unix"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/testrig/annocerv"
)

// collectionSize is that of the paper's collection.
const collectionSize = 100_000

// collection is an index of generated cases, and some more cases to search it with.
type collection struct {
	index   cervigram.Index
	queries []cervigram.Signature
}

// newCollection gives every case its own generated outlines. Drawing that many
// photographs would take hours, so each region takes its colour and texture from
// one of a few drawn ones, shifted at random.
func newCollection(size int) (*collection, error) {
	const (
		drawn   = 30
		queries = 200
	)
	var looks []cervigram.Appearance
	for seed := range uint64(drawn) {
		img, m := phantom.New(seed)
		s, err := cervigram.Describe(img, phantom.Size, m)
		if err != nil {
			return nil, err
		}
		looks = append(looks, s.Regions[0].Appearance)
	}
	var c collection
	rng := rand.New(rand.NewPCG(1, 1))
	for id := range size + queries {
		lesions, err := generatedLesions(id, 1)
		if err != nil {
			return nil, err
		}
		var s cervigram.Signature
		for _, l := range lesions {
			r := l.signature(cervigram.Polar)
			r.Type = l.region.Type
			r.Appearance = looks[rng.IntN(drawn)]
			for i := range r.Appearance.Colour {
				r.Appearance.Colour[i] += byte(rng.IntN(9) - 4)
				r.Appearance.Texture[i] += byte(rng.IntN(9) - 4)
			}
			s.Regions = append(s.Regions, r)
		}
		if id >= size {
			c.queries = append(c.queries, s)
		} else if err := c.index.Put(cervigram.Case{ID: int64(id), Signature: s}); err != nil {
			return nil, err
		}
	}
	return &c, nil
}

// workload is some queries of one kind.
type workload struct {
	name    string
	queries []cervigram.Query
}

// add appends a query, unless the workload has enough. The query gets a filter that drops one case in a hundred.
func (w *workload) add(q cervigram.Query, weights cervigram.Cues) {
	const maxQueries = 10
	if len(w.queries) == maxQueries {
		return
	}
	q.Weights = weights
	q.Filter = func(id int64) bool { return id%100 != 0 }
	w.queries = append(w.queries, q)
}

func (c *collection) workloads() ([]workload, error) {
	oneRegion := workload{name: "one region, four cues"}
	appearance := workload{name: "one region, colour and texture"}
	threeLesions := workload{name: "three lesions, four cues"}
	words := workload{name: "words"}
	fourCues := cervigram.Cues{Location: 2, Colour: 1, Texture: 1, Size: 0.5}
	for i, s := range c.queries {
		oneRegion.add(cervigram.ByRegion(s.Regions[0]), fourCues)
		appearance.add(cervigram.ByRegion(s.Regions[0]), cervigram.Cues{Colour: 1, Texture: 1})
		if len(s.Regions) == 3 {
			threeLesions.add(cervigram.ByCase(s), fourCues)
		}
		q, err := cervigram.ByWords(fmt.Sprintf("acetowhite at %d o'clock", 1+i%12))
		if err != nil {
			return nil, err
		}
		words.add(q, cervigram.Cues{})
	}
	return []workload{oneRegion, appearance, threeLesions, words}, nil
}

// fastest returns the least processor time of several runs, in milliseconds.
func fastest(run func() error) (float64, error) {
	least := math.Inf(1)
	for range 5 {
		start := processorTime()
		if err := run(); err != nil {
			return 0, err
		}
		least = min(least, 1000*(processorTime()-start).Seconds())
	}
	return least, nil
}

// processorTime returns the CPU time of this process, which leaves out what the machine spends on other programs.
func processorTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now) // fails only for an unknown clock
	return time.Duration(now.Nano())
}

func reportSpeed(w io.Writer, _ []annocerv.Photo) error {
	c, err := newCollection(collectionSize)
	if err != nil {
		return err
	}
	loads, err := c.workloads()
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "A query over %d cases, processor time\tmedian\tslowest\n", c.index.Len())
	for _, load := range loads {
		times := make([]float64, len(load.queries))
		for i, q := range load.queries {
			times[i], err = fastest(func() error {
				_, err := c.index.Search(q)
				return err
			})
			if err != nil {
				return err
			}
		}
		fmt.Fprintf(w, "  %s\t%.1f ms\t%.1f ms\n", load.name, quantile(0.5, times), quantile(1, times))
	}
	return nil
}

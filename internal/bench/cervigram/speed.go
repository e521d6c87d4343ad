package main

import (
	"fmt"
	"io"
	"math"
	"time"

	"golang.org/x/sys/unix"

	"example.com/akin/features/cervigram"
	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/testrig/annocerv"
)

// collectionSize is that of the paper's collection.
const collectionSize = 100_000

// collection is an index of generated cases, and some more cases to search it with.
type collection struct {
	cases   []described
	index   *cervigram.Index
	queries []cervigram.Signature
}

func newCollection() (*collection, error) {
	const queries = 200
	generated, err := corpus.NewCervigrams()
	if err != nil {
		return nil, err
	}
	var c collection
	for id := range collectionSize {
		// The patients' numbers are negative, so that none is that of a real patient.
		c.cases = append(c.cases, described{patient: -1 - id, signature: generated.At(id).Signature})
	}
	for n := range queries {
		c.queries = append(c.queries, generated.At(collectionSize+n).Signature)
	}
	c.index, err = indexOf(c.cases)
	return &c, err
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
	c, err := newCollection()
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

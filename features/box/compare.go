package box

import (
	"cmp"
	"context"
	"image"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Candidates are the images that a search compares, all upright. The functions are called from several goroutines.
type Candidates struct {
	Count int
	// Miniature returns that of candidate n. A candidate for which it returns nil is left out.
	Miniature func(n int) (*image.Gray, error)
	// WorkingCopy returns that of candidate n. If it returns nil, the miniature has to do.
	WorkingCopy func(n int) (*image.Gray, error)
	// Whole has the distance of each candidate from the query as a whole, from 0 to about 1, whichever way round is
	// nearer. It may be nil if all the candidates show one body part.
	Whole []float64
}

// A Match is the place in a candidate that corresponds to the box.
type Match struct {
	// Candidate is the candidate's number.
	Candidate int
	Place     Rect
	// Mirrored tells that the candidate fits best with left and right exchanged.
	Mirrored bool
	// Distance is near 0 for the same picture, and 1 or more for a place that is no more like the box than the average
	// candidate's is. So it compares only with the distances of the same search.
	Distance float64
}

// Compare finds the box in each candidate, and returns the matches, nearest first.
// It reads the working copies of so many finalists, and these come before all the others.
func (q *Query) Compare(ctx context.Context, candidates Candidates, finalists int) ([]Match, error) {
	locations, err := q.locateAll(ctx, candidates)
	if err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(slices.Clone(locations), func(l *location) bool { return l == nil })
	measure := q.newMeasure(found, candidates.Whole)
	matches := make([]Match, len(found))
	for n, l := range found {
		matches[n] = measure.match(l)
	}
	slices.SortStableFunc(matches, byDistance)

	finalists = min(finalists, len(matches))
	err = inParallel(ctx, finalists, func(w *workspace, rank int) error {
		l := locations[matches[rank].Candidate]
		workingCopy, err := candidates.WorkingCopy(l.candidate)
		if workingCopy != nil {
			q.closeUp(w, workingCopy, l)
			matches[rank] = measure.match(l)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(matches[:finalists], byDistance)
	keepBehind(matches[finalists:], matches[:finalists])
	return matches, nil
}

// locateAll returns the location in each candidate, which is nil for one without a miniature.
func (q *Query) locateAll(ctx context.Context, candidates Candidates) ([]*location, error) {
	locations := make([]*location, candidates.Count)
	err := inParallel(ctx, candidates.Count, func(w *workspace, n int) error {
		miniature, err := candidates.Miniature(n)
		if miniature != nil {
			locations[n] = q.locate(w, miniature)
			locations[n].candidate = n
		}
		return err
	})
	return locations, err
}

func byDistance(a, b Match) int { return cmp.Compare(a.Distance, b.Distance) }

// keepBehind raises the distances of the others by as much as it takes for none to be nearer than a finalist.
// A close-up tends to show more differences than a miniature does, and must not count against a finalist.
func keepBehind(others, finalists []Match) {
	if len(others) == 0 || len(finalists) == 0 {
		return
	}
	farthest := finalists[len(finalists)-1].Distance
	nearestOther := others[0].Distance
	if nearestOther >= farthest {
		return
	}
	for n := range others {
		others[n].Distance = farthest + (others[n].Distance - nearestOther)
	}
}

// inParallel calls do for 0 to count−1 on all cores, until one call fails or ctx ends.
func inParallel(ctx context.Context, count int, do func(w *workspace, n int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(count, runtime.GOMAXPROCS(0)) {
		group.Go(func() error {
			w := new(workspace)
			for ctx.Err() == nil {
				n := int(taken.Add(1)) - 1
				if n >= count {
					return nil
				}
				if err := do(w, n); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

package teaching

import (
	"context"
	"math/rand/v2"
	"slices"

	"example.com/akin/sidecar/record"
)

const (
	// sampleSize bounds the images among which a question is chosen, and so the time that choosing takes.
	sampleSize = 1024
	// A large catalogue is cut into this many ranges of IDs, and a run of images is read from each.
	sampleRanges = 56
	runLength    = 16
)

// radiographsIn selects the radiographs that pass a filter.
func radiographsIn(filter record.Filter) record.Selection {
	filter.Kinds = []record.Kind{record.Radiograph}
	return record.Selection{Filter: filter}
}

// sample returns all the selected records if there are fewer than [sampleSize]. Otherwise it returns that many: runs
// from all over the catalogue, which differ from call to call, and then the newest.
func (t *Teaching) sample(ctx context.Context, selection record.Selection) ([]*record.Instance, error) {
	count, err := t.parts.Catalogue.CountUpTo(ctx, selection, sampleSize)
	if err != nil {
		return nil, err
	}
	if count < sampleSize {
		return t.parts.Catalogue.List(ctx, selection, sampleSize)
	}

	newest, err := t.parts.Catalogue.List(ctx, selection, sampleSize-sampleRanges*runLength)
	if err != nil || len(newest) == 0 {
		return nil, err
	}
	runs, err := t.runsBefore(ctx, selection, newest[len(newest)-1].ID)
	if err != nil {
		return nil, err
	}
	sample := slices.Concat(runs, newest)
	if len(sample) == sampleSize {
		return sample, nil
	}

	// Some runs are short, because few of their records are selected. More of the newest make up for that.
	newest, err = t.parts.Catalogue.List(ctx, selection, sampleSize)
	sample = withoutRepeats(runs, newest)
	return sample[:min(len(sample), sampleSize)], err
}

// runsBefore returns a run of the selected records from each of [sampleRanges] ranges of the IDs below one.
func (t *Teaching) runsBefore(ctx context.Context, selection record.Selection, id int64) ([]*record.Instance, error) {
	var runs []*record.Instance
	rangeLength := max(runLength, (id-1)/sampleRanges)
	for n := range int64(sampleRanges) {
		selection.After = n * rangeLength
		// The run ends at a random place, but late enough to have its full length.
		selection.Before = min(id, selection.After+runLength+1+rand.Int64N(rangeLength-runLength+1))
		run, err := t.parts.Catalogue.List(ctx, selection, runLength)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run...)
	}
	return runs, nil
}

// withoutRepeats joins lists of records, and keeps the first record of each ID.
func withoutRepeats(lists ...[]*record.Instance) []*record.Instance {
	seen := map[int64]bool{}
	return slices.DeleteFunc(slices.Concat(lists...), func(i *record.Instance) bool {
		repeated := seen[i.ID]
		seen[i.ID] = true
		return repeated
	})
}

// answeredImages returns images for which an answer holds: some of every answer, as far as [sampleSize] allows.
func (t *Teaching) answeredImages(ctx context.Context, archives []string) ([]*record.Instance, error) {
	ids, err := t.parts.Store.AnsweredImages(ctx, archives, sampleSize)
	if err != nil {
		return nil, err
	}
	byID, err := t.parts.Catalogue.GetByIDs(ctx, ids)
	if err != nil {
		return nil, err
	}
	var images []*record.Instance
	for _, id := range ids {
		if i := byID[id]; i != nil {
			images = append(images, i)
		}
	}
	return images, nil
}

func idsOf(images []*record.Instance) []int64 {
	ids := make([]int64, len(images))
	for n, i := range images {
		ids[n] = i.ID
	}
	return ids
}

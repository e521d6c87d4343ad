package radiographs

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/akin/features/box"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/record"
)

// ErrBoxOutside tells that the box of a search does not lie within its query.
var ErrBoxOutside = errors.New("the box must lie within the image")

const (
	// boxShortlist is how many radiographs a search by box takes by the query's key, and again by its mirror image's.
	boxShortlist = 150
	// boxFinalists is how many of them it compares in their working copies, at the least.
	boxFinalists = 30
)

// Place is the part of a radiograph that corresponds to the box of a search.
type Place struct {
	// Box is in the pixels of the original, as it lies in the archive.
	Box image.Rectangle
	// Mirrored tells that the radiograph fits best with left and right exchanged, as the other side of the body does.
	Mirrored bool
}

// boxQuery is the box of a search, ready to be compared.
type boxQuery struct {
	*box.Query
	// signature is that of the whole image, and mirrored stands for its mirror image.
	signature record.Signature
	mirrored  tagger.Case
}

// newBoxQuery prepares a box that is given in the original pixels of a stored or uploaded radiograph.
func newBoxQuery(
	i *record.Instance, signature record.Signature, workingCopy *image.Gray, pixels image.Rectangle,
) (*boxQuery, error) {
	size := image.Pt(i.Columns, i.Rows)
	if pixels.Empty() || !pixels.In(image.Rectangle{Max: size}) {
		return nil, fmt.Errorf("%w, which is %d pixels wide and %d high", ErrBoxOutside, size.X, size.Y)
	}
	upright := i.Turn().Undo(workingCopy)
	// The mirror image keeps the embedding and the belief, which are slow to compute and say little of the side.
	mirrored := signature.Case
	mirrored.Signature = radiograph.NewView(upright).Mirrored().Signature()
	return &boxQuery{
		Query:     box.NewQuery(upright, box.RectOf(pixels, size).TurnedBack(i.Turn())),
		signature: signature,
		mirrored:  mirrored,
	}, nil
}

// wholeDistances returns the distance between the whole query and each case, whichever way round is nearer.
func (q *boxQuery) wholeDistances(cases []tagger.Case) []float64 {
	distances := tagger.Rerank(q.signature.Case, cases)
	for n, mirrored := range tagger.Rerank(q.mirrored, cases) {
		distances[n] = min(distances[n], mirrored)
	}
	return distances
}

// storedBoxQuery is [newBoxQuery] for a stored radiograph.
func (r *Radiographs) storedBoxQuery(
	ctx context.Context, i *record.Instance, signature record.Signature, pixels image.Rectangle,
) (*boxQuery, error) {
	workingCopy, err := r.WorkingCopy(ctx, i)
	if err != nil {
		return nil, err
	}
	return newBoxQuery(i, signature, workingCopy, pixels)
}

// shortlistForBox returns the radiographs that look most like the query as a whole, either way round.
func (r *Radiographs) shortlistForBox(ctx context.Context, query *boxQuery, filter record.Filter) ([]int64, error) {
	direct, err := r.parts.Index.Nearest(ctx, &query.signature.Signature.Key, filter, boxShortlist)
	if err != nil {
		return nil, err
	}
	mirrored, err := r.parts.Index.Nearest(ctx, &query.mirrored.Signature.Key, filter, boxShortlist)
	if err != nil {
		return nil, err
	}
	ids := slices.Concat(direct, mirrored)
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// rankByBox finds the box in each of some radiographs, and ranks them by how like it that place is, nearest first.
// The first k are sure to have been compared in full detail. A radiograph that cannot be read is left out.
func (r *Radiographs) rankByBox(ctx context.Context, query *boxQuery, ids []int64, k int) ([]ranked, error) {
	stored, err := r.readBoxCandidates(ctx, query, ids)
	if err != nil {
		return nil, err
	}
	candidates := box.Candidates{
		Count: len(ids),
		Whole: stored.whole,
		Miniature: func(n int) (*image.Gray, error) {
			return r.uprightMiniature(ctx, stored.records[ids[n]], stored.miniatures[ids[n]])
		},
		WorkingCopy: func(n int) (*image.Gray, error) { return r.uprightWorkingCopy(ctx, stored.records[ids[n]]) },
	}
	// One more than k allows for the query itself.
	matches, err := query.Compare(ctx, candidates, max(boxFinalists, k+1))
	if err != nil {
		return nil, err
	}

	ranking := make([]ranked, len(matches))
	for n, match := range matches {
		i := stored.records[ids[match.Candidate]]
		pixels := match.Place.Turned(i.Turn()).Pixels(image.Pt(i.Columns, i.Rows))
		ranking[n] = ranked{id: i.ID, distance: match.Distance, place: &Place{Box: pixels, Mirrored: match.Mirrored}}
	}
	return ranking, nil
}

// boxCandidates is what the database has of the radiographs that a search by box compares.
type boxCandidates struct {
	// These are by ID, and lack a radiograph that has just been removed.
	records    map[int64]*record.Instance
	miniatures map[int64][]byte
	// whole has the distance between the whole images, whichever way round is nearer, in the order of the IDs.
	whole []float64
}

func (r *Radiographs) readBoxCandidates(ctx context.Context, query *boxQuery, ids []int64) (boxCandidates, error) {
	var stored boxCandidates
	var reading errgroup.Group
	reading.Go(func() (err error) {
		stored.records, err = r.parts.Catalogue.GetByIDs(ctx, ids)
		return err
	})
	reading.Go(func() (err error) {
		stored.miniatures, err = r.parts.Store.Miniatures(ctx, ids)
		return err
	})
	reading.Go(func() error {
		cases, err := r.casesOf(ctx, ids, query.signature.Versions)
		if err != nil {
			return err
		}
		stored.whole = query.wholeDistances(cases)
		return nil
	})
	err := reading.Wait()
	return stored, err
}

// uprightMiniature decodes a radiograph's stored miniature. If it has none yet, it makes one from the working copy.
// It returns nil if that cannot be read, or if there is no record.
func (r *Radiographs) uprightMiniature(ctx context.Context, i *record.Instance, stored []byte) (*image.Gray, error) {
	if i == nil {
		return nil, nil
	}
	miniature := box.DecodeMiniature(stored)
	if miniature == nil {
		workingCopy, err := r.workingCopyIfSound(ctx, i)
		if workingCopy == nil {
			return nil, err
		}
		miniature = box.Miniature(workingCopy)
	}
	return i.Turn().Undo(miniature), nil
}

// uprightWorkingCopy returns nil if the working copy cannot be read.
func (r *Radiographs) uprightWorkingCopy(ctx context.Context, i *record.Instance) (*image.Gray, error) {
	workingCopy, err := r.workingCopyIfSound(ctx, i)
	if workingCopy == nil {
		return nil, err
	}
	return i.Turn().Undo(workingCopy), nil
}

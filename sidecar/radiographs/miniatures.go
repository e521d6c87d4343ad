package radiographs

import (
	"context"
	"errors"
	"image"
	"math"

	"example.com/akin/features/box"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// AddMissingMiniatures makes the miniatures of the radiographs that an earlier version stored, from their working
// copies. It uses one core, and gives way to searches and to new images.
func (r *Radiographs) AddMissingMiniatures(ctx context.Context) error {
	const batchSize = 100
	before := int64(math.MaxInt64)
	for {
		ids, err := r.parts.Store.RadiographsWithoutMiniature(ctx, before, batchSize)
		if err != nil || len(ids) == 0 {
			return err
		}
		r.parts.Priority.WaitForLive(ctx)
		if err := r.addMiniatures(ctx, ids); err != nil {
			return err
		}
		before = ids[len(ids)-1]
	}
}

func (r *Radiographs) addMiniatures(ctx context.Context, ids []int64) error {
	records, err := r.parts.Catalogue.GetByIDs(ctx, ids)
	if err != nil {
		return err
	}
	encoded := map[int64][]byte{}
	for id, i := range records {
		release := r.parts.Priority.AcquireCore()
		workingCopy, err := r.workingCopyIfSound(ctx, i)
		release()
		if err != nil {
			return err
		}
		if workingCopy != nil {
			encoded[id] = encodedMiniature(workingCopy)
		}
	}
	return r.parts.Store.Update(ctx, func(tx *store.Tx) error {
		for id, miniature := range encoded {
			if err := tx.AddMissingMiniature(ctx, id, miniature); err != nil {
				return err
			}
		}
		return nil
	})
}

// encodedMiniature returns what is stored for a search by box. It shows the image as it lies in the archive, so it
// stays the same whichever turn a model finds.
func encodedMiniature(workingCopy *image.Gray) []byte {
	return box.EncodeMiniature(box.Miniature(workingCopy))
}

// workingCopyIfSound returns nil for an image that has just been removed, or whose working copy is damaged.
// The catalogue sees to it that the latter is mended.
func (r *Radiographs) workingCopyIfSound(ctx context.Context, i *record.Instance) (*image.Gray, error) {
	workingCopy, err := r.WorkingCopy(ctx, i)
	if errors.Is(err, record.ErrNotFound) || errors.Is(err, record.ErrDamaged) {
		return nil, nil
	}
	return workingCopy, err
}

package catalogue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// MakeWork returns new work, for an image or for others that are bound up with it. It runs in the transaction that
// saves the work, and is given the image's present record.
type MakeWork func(ctx context.Context, q store.Queries, present *record.Instance) ([]*record.Work, error)

// WorkOn returns the maker of one piece of work on an image.
func WorkOn(topic string, act record.Act) MakeWork {
	return func(_ context.Context, _ store.Queries, present *record.Instance) ([]*record.Work, error) {
		return []*record.Work{record.NewWork(present, topic, act)}, nil
	}
}

// ErrSavedButGone tells that there is no record to show of work that has been saved. It is a [record.ErrNotFound].
var ErrSavedButGone = fmt.Errorf(
	"the change is saved with the picture, but the image has just left its archive: %w", record.ErrNotFound)

// AddWork saves what a person has said about an image, and returns the image's record once that shows it.
// It is refused with a [record.Overtaken] if it would take the place of something that the person has not seen.
func (c *Catalogue) AddWork(
	ctx context.Context, image *record.Instance, by record.Editor, makeWork MakeWork,
) (*record.Instance, error) {
	signed := func(ctx context.Context, q store.Queries, present *record.Instance) ([]*record.Work, error) {
		work, err := makeWork(ctx, q, present)
		if err != nil {
			return nil, err
		}
		return work, sign(ctx, q, present, work, by)
	}

	var behind []int64
	err := c.db.Update(ctx, func(tx *store.Tx) error {
		present, err := recordToWorkOn(ctx, tx, image)
		if err != nil {
			return err
		}
		behind, err = saveWork(ctx, tx, present, signed)
		return err
	})
	if err != nil {
		return nil, err
	}
	// The work is saved, so it must show even if the caller has hung up.
	if err := c.catchUp(context.WithoutCancel(ctx), behind); err != nil {
		return nil, err
	}
	return c.recordAfterWork(ctx, image)
}

// recordToWorkOn returns the present record of an image, unless its picture has changed or it is on the blocklist.
func recordToWorkOn(ctx context.Context, tx *store.Tx, image *record.Instance) (*record.Instance, error) {
	present, err := tx.InstanceByID(ctx, image.ID)
	if err != nil {
		return nil, err
	}
	if present.Pixels != image.Pixels {
		return nil, record.Conflict("the image has just been replaced; look at it again")
	}
	return present, checkBlocklist(ctx, tx.Queries, present.Archive, present.SOPInstanceUID, present.PatientKey())
}

// recordAfterWork returns the record of an image on which work has just been saved.
func (c *Catalogue) recordAfterWork(ctx context.Context, image *record.Instance) (*record.Instance, error) {
	changed, err := c.db.InstanceByID(ctx, image.ID)
	if errors.Is(err, record.ErrNotFound) {
		return nil, ErrSavedButGone
	}
	return changed, err
}

// sign checks new work against what its maker has seen, and gives it their name and the time.
func sign(ctx context.Context, q store.Queries, i *record.Instance, work []*record.Work, by record.Editor) error {
	history, err := q.History(ctx, i.Archive, i.Pixels)
	if err != nil {
		return err
	}
	return signAfter(history.For(i), i, work, by)
}

// signAfter is [sign] for a caller who has the history that holds for the image.
func signAfter(history record.History, i *record.Instance, work []*record.Work, by record.Editor) error {
	now := time.Now().UTC()
	for _, w := range work {
		if err := by.Seen.Check(i, history, w.Topic); err != nil {
			return err
		}
		w.By = by.Name
		w.At = now
		// New work must come last, even if another machine's clock is ahead.
		if latest := history.Latest(w.Topic); latest != nil && !latest.At.Before(now) {
			w.At = latest.At.Add(time.Millisecond)
		}
	}
	return nil
}

// saveWork makes and stores work. It returns the IDs of the images whose records do not show it yet.
func saveWork(ctx context.Context, tx *store.Tx, i *record.Instance, makeWork MakeWork) (behind []int64, err error) {
	work, err := makeWork(ctx, tx.Queries, i)
	if err != nil {
		return nil, err
	}
	for _, w := range work {
		ids, err := tx.SaveWork(ctx, w)
		if err != nil {
			return nil, err
		}
		behind = append(behind, ids...)
	}
	return behind, nil
}

// History returns all that people have said of an image's picture, oldest first. That includes the findings which
// stayed with an examination that the picture has left, so that a person can give them again if they do belong.
func (c *Catalogue) History(ctx context.Context, i *record.Instance) (record.History, error) {
	history, err := c.db.History(ctx, i.Archive, i.Pixels)
	own := history.For(i)
	return slices.DeleteFunc(history, func(w *record.Work) bool {
		if w.Topic == record.FrameTopic {
			// The choice of a frame says nothing of this picture.
			return true
		}
		return !w.IsSaid() || (!w.HoldsFor(i) && own.Has(record.NewWork(i, w.Topic, w.Act)))
	}), err
}

// DeleteAbsentWork removes the work on the pictures that have been out of the catalogue for longer than it is kept.
func (c *Catalogue) DeleteAbsentWork(ctx context.Context, now time.Time) error {
	if err := c.keepWorkOnHiddenFrames(ctx, now); err != nil {
		return err
	}
	return c.db.DeleteAbsentWork(ctx, now.AddDate(0, 0, -c.cfg.AbsentWorkDays))
}

// saveMissingWork is [saveWork] for work that may have been stored before.
func saveMissingWork(ctx context.Context, tx *store.Tx, i *record.Instance, work []*record.Work) ([]int64, error) {
	return saveWork(ctx, tx, i, func(ctx context.Context, q store.Queries, _ *record.Instance) ([]*record.Work, error) {
		return notYetStored(ctx, q, work)
	})
}

// notYetStored leaves out the work that a picture's history already has, so that nothing is copied twice.
func notYetStored(ctx context.Context, q store.Queries, work []*record.Work) ([]*record.Work, error) {
	var missing []*record.Work
	for _, w := range work {
		history, err := q.History(ctx, w.Archive, w.Pixels)
		if err != nil {
			return nil, err
		}
		if !history.Has(w) {
			missing = append(missing, w)
		}
	}
	return missing, nil
}

// findImage returns the record of an image, or nil if the catalogue does not have it.
func findImage(ctx context.Context, q store.Queries, archive, uid string) (*record.Instance, error) {
	i, err := q.Instance(ctx, archive, uid)
	if errors.Is(err, record.ErrNotFound) {
		return nil, nil
	}
	return i, err
}

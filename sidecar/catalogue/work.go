package catalogue

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"example.com/akin/features/cervigram"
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

// saveWork returns the IDs of the images that must follow.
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

// carryWork gives a picture that is new to the catalogue the work that is stored under another name for it.
// The previous record of its UID may be empty.
func (c *Catalogue) carryWork(ctx context.Context, previous, i *record.Instance, img *record.Image) error {
	work, err := c.workThatFollows(ctx, previous, i, img.WorkingCopy())
	if err != nil {
		return err
	}
	if img.Uncorrected != nil && len(work) == 0 {
		work, err = c.workOnUncorrected(ctx, previous, i, img.Uncorrected)
		if err != nil {
			return err
		}
	}
	// Up to schema 9, the correction of a deleted image was kept under the name of its working copy, which is a hash.
	// So it can only be taken up when the image returns.
	keptCorrections := c.db.Notes("corrections")
	var kept record.Act
	wasKept, err := keptCorrections.Get(ctx, i.WorkingCopyName(), &kept)
	if wasKept {
		work = append(work, record.NewWork(i, record.TagTopic, kept))
	}
	if err != nil || len(work) == 0 {
		return err
	}

	err = c.db.Update(ctx, func(tx *store.Tx) error {
		_, err := saveMissingWork(ctx, tx, i, work)
		return err
	})
	if err != nil {
		return err
	}
	return keptCorrections.Put(ctx, map[string]any{i.WorkingCopyName(): nil})
}

// workThatFollows returns a copy of the work on the previous picture of a UID, as far as it holds for the new one.
func (c *Catalogue) workThatFollows(
	ctx context.Context, previous, i *record.Instance, workingCopy image.Image,
) ([]*record.Work, error) {
	switch {
	case previous.ID == 0:
		return nil, nil
	case previous.FrameChoice.Frame() != i.FrameChoice.Frame():
		return c.workForOtherFrame(ctx, previous, i)
	case previous.Orientation != i.Orientation:
		return c.carryToTurned(ctx, previous, i)
	}
	return c.carryToRecompressed(ctx, previous, i, workingCopy)
}

// carryToTurned is [Catalogue.carryToRecompressed] for a plain picture that has come again with another orientation.
// Its UID follows from its stored pixels, so it is the same picture. The markings and the drafts are turned with it.
func (c *Catalogue) carryToTurned(ctx context.Context, previous, i *record.Instance) ([]*record.Work, error) {
	back := previous.Orientation.Inverse()
	turn := func(m cervigram.Marking, size image.Point) (cervigram.Marking, image.Point) {
		storedSize := back.Size(size)
		return i.Orientation.Marking(back.Marking(m, size), storedSize), i.Orientation.Size(storedSize)
	}

	err := c.db.CopyDrafts(ctx, previous, i.Pixels, func(d *record.MarkingDraft) {
		for n, corner := range d.OpenOutline {
			d.OpenOutline[n] = i.Orientation.Point(back.Point(corner, d.Size), back.Size(d.Size))
		}
		d.Marking, d.Size = turn(d.Marking, d.Size)
	})
	if err != nil {
		return nil, err
	}
	work, err := c.copyOfWork(ctx, previous.Pixels, i)
	for _, w := range work {
		if w.Marking != nil {
			*w.Marking, w.Size = turn(*w.Marking, w.Size)
		}
	}
	return work, err
}

// carryToRecompressed gives a UID's new picture the drafts of its previous one, if the two look the same.
// It then returns a copy of the work on the previous picture, for the caller to save.
func (c *Catalogue) carryToRecompressed(
	ctx context.Context, previous, i *record.Instance, workingCopy image.Image,
) ([]*record.Work, error) {
	if previous.Size() != i.Size() {
		return nil, nil
	}
	hasDrafts, err := c.db.HasDrafts(ctx, previous)
	if err != nil {
		return nil, err
	}
	if previous.LastWork == 0 && !hasDrafts {
		return nil, nil
	}
	// Without the earlier copy there is no proof, and the work stays with the earlier pixels.
	earlier, unreadable := c.WorkingCopy(ctx, previous)
	if unreadable != nil || !record.SamePicture(earlier, workingCopy) {
		return nil, ctx.Err()
	}
	if err := c.db.CopyDrafts(ctx, previous, i.Pixels, nil); err != nil {
		return nil, err
	}
	return c.copyOfWork(ctx, previous.Pixels, i)
}

// workOnUncorrected returns a copy of the work that was done on an image before its display was corrected. It needs
// neither the earlier record nor its working copy, unless the archive has compressed the image again as well.
func (c *Catalogue) workOnUncorrected(
	ctx context.Context, previous, i *record.Instance, uncorrected *record.Image,
) ([]*record.Work, error) {
	work, err := c.copyOfWork(ctx, uncorrected.PixelDigest(), i)
	if err != nil {
		return nil, err
	}
	if len(work) == 0 {
		return c.workThatFollows(ctx, previous, i, uncorrected.WorkingCopy())
	}
	if record.IsBlankOrPattern(uncorrected.WorkingCopy()) {
		// Different images may have had the same blank working copy.
		work = slices.DeleteFunc(work, func(w *record.Work) bool { return w.ImageUID != i.SOPInstanceUID })
	}
	return work, nil
}

// copyOfWork returns the work on some other pixels, as work on the picture of an image.
func (c *Catalogue) copyOfWork(ctx context.Context, pixels string, i *record.Instance) ([]*record.Work, error) {
	work, err := c.db.History(ctx, i.Archive, pixels)
	for _, w := range work {
		w.Pixels = i.Pixels
	}
	return work, err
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

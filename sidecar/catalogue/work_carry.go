package catalogue

import (
	"context"
	"image"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// This file carries people's work over to a picture whose pixels have changed, as by a turn or a new compression.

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

package catalogue

import (
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// maxDrafts is the most drafts that one person may have of a picture. Each window that is left unsaved keeps one.
const maxDrafts = 20

// Drafts returns one owner's drafts of a marking of an image, newest first.
func (c *Catalogue) Drafts(ctx context.Context, i *record.Instance, owner string) ([]*record.MarkingDraft, error) {
	drafts, err := c.db.Drafts(ctx, i, owner)
	if err != nil {
		return nil, err
	}
	for _, d := range drafts {
		d.ScaleTo(i.Size())
	}
	slices.SortFunc(drafts, func(a, b *record.MarkingDraft) int { return b.At.Compare(a.At) })
	return drafts, nil
}

// ChangeDrafts stores a draft, and removes those that it replaces. The image's record stays as it is.
// It is refused with a [record.Overtaken] if the image no longer has the picture that was drawn on, and with a
// [record.Conflict] if it would add a draft to [maxDrafts] others.
func (c *Catalogue) ChangeDrafts(ctx context.Context, image *record.Instance, change record.DraftChange) error {
	if err := change.Seen.CheckPicture(image); err != nil {
		return err
	}
	if change.Draft != nil {
		change.Draft.At = time.Now().UTC()
		change.Draft.Size = image.Size()
	}
	return c.db.Update(ctx, func(tx *store.Tx) error {
		present, err := recordToWorkOn(ctx, tx, image)
		if err != nil {
			return err
		}
		return changeDraftsWithinLimit(ctx, tx, present, change)
	})
}

func changeDraftsWithinLimit(ctx context.Context, tx *store.Tx, i *record.Instance, change record.DraftChange) error {
	before, err := tx.CountDrafts(ctx, i, change.Owner)
	if err != nil {
		return err
	}
	if err := tx.ChangeDrafts(ctx, i, change); err != nil {
		return err
	}
	after, err := tx.CountDrafts(ctx, i, change.Owner)
	if err != nil {
		return err
	}
	// A person who is over the limit already can still go on with a draft, or discard one.
	if after > max(before, maxDrafts) {
		const format = "a person can have at most %d drafts of one photograph; save or discard one of them"
		return record.Conflict(fmt.Sprintf(format, maxDrafts))
	}
	return nil
}

package catalogue

import (
	"context"
	"time"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// SaveFrameChoice records that a person wants a stored image to show a frame, which has been decoded.
// The record shows that frame once the image is added again.
func (c *Catalogue) SaveFrameChoice(
	ctx context.Context, i *record.Instance, frame *record.Image, by record.Editor,
) error {
	act := record.Act{Frame: frame.FrameChoice.Frame(), FramePixels: frame.PixelDigest()}
	onFirstFrame := func(_ context.Context, _ store.Queries, present *record.Instance) ([]*record.Work, error) {
		choice := record.NewWork(present, record.FrameTopic, act)
		choice.Pixels = present.PixelsOfFirstFrame()
		return []*record.Work{choice}, nil
	}
	_, err := c.AddWork(ctx, i, by, onFirstFrame)
	return err
}

// FrameChoices returns the choices that may be meant for an image, given the digest of its first frame. The last one
// that fits the image is in force. A choice without FramePixels fits whatever its frame shows.
func (c *Catalogue) FrameChoices(ctx context.Context, archive, uid, firstPixels string) ([]record.Act, error) {
	history, err := c.db.History(ctx, archive, firstPixels)
	if err != nil {
		return nil, err
	}
	// Those made under another UID count too, since an archive renews UIDs when it merges patients.
	var underOtherUIDs, own []record.Act
	for _, w := range history {
		switch {
		case w.Topic != record.FrameTopic:
		case w.ImageUID == uid:
			own = append(own, w.Act)
		default:
			underOtherUIDs = append(underOtherUIDs, w.Act)
		}
	}

	// An image that the archive has compressed again has other digests, and stays at its frame.
	stored, err := findImage(ctx, c.db.Queries, archive, uid)
	if stored != nil && stored.FrameChoice.Frame() != record.FirstFrame {
		underOtherUIDs = append(underOtherUIDs, record.Act{Frame: stored.FrameChoice.Frame()})
	}
	return append(underOtherUIDs, own...), err
}

// workForOtherFrame returns a copy of the findings of an image's study, for the frame that it is about to show.
// All other work is about one frame, and stays with that.
func (c *Catalogue) workForOtherFrame(ctx context.Context, previous, i *record.Instance) ([]*record.Work, error) {
	history, err := c.db.History(ctx, previous.Archive, previous.Pixels)
	topic := record.StudyFindingsTopic(i.Kind)
	findings := history.For(i).Where(func(w *record.Work) bool { return w.Topic == topic })
	for _, w := range findings {
		w.Pixels = i.Pixels
	}
	return findings, err
}

// keepWorkOnHiddenFrames notes that the frames which are not shown are still in the catalogue, so that their work does
// not count as that of an absent picture.
func (c *Catalogue) keepWorkOnHiddenFrames(ctx context.Context, now time.Time) error {
	choices, err := c.db.WorkOnTopic(ctx, record.FrameTopic)
	if err != nil {
		return err
	}
	for _, choice := range choices {
		err := c.db.Update(ctx, func(tx *store.Tx) error { return noteFramesSeen(ctx, tx, choice, now) })
		if err != nil {
			return err
		}
	}
	return nil
}

// noteFramesSeen notes the frames of the images that show the frame of a choice.
func noteFramesSeen(ctx context.Context, tx *store.Tx, choice *record.Work, now time.Time) error {
	images, err := tx.EveryInstanceOfPicture(ctx, choice.Archive, choice.FramePixels)
	if err != nil {
		return err
	}
	for _, i := range images {
		if err := tx.PicturesSeen(ctx, i, now); err != nil {
			return err
		}
	}
	return nil
}

package cervigrams

import (
	"cmp"
	"context"
	"errors"
	"time"

	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// strayDrawingRetention is how long a drawing waits for its image.
const strayDrawingRetention = 30 * 24 * time.Hour

// WantsDrawingsOn tells whether an image of an archive is a cervigram, or may turn out to be one when it comes.
func (c *Cervigrams) WantsDrawingsOn(ctx context.Context, archive, imageUID string) bool {
	i, err := c.catalogue.Get(ctx, archive, imageUID)
	return err != nil || i.Kind == record.Cervigram
}

// Drawings returns the selected drawings, in the order of their arrival.
func (c *Cervigrams) Drawings(ctx context.Context, selection record.DrawingSelection) ([]*record.Drawing, error) {
	return c.db.Drawings(ctx, selection)
}

// SetDrawings replaces all the drawings of one object, and so with none removes them. Each becomes a marking now, or
// when its image comes. A faulty one is listed as a failure of the object.
func (c *Cervigrams) SetDrawings(
	ctx context.Context, origin catalogue.Origin, objectUID string, drawings []*record.Drawing,
) error {
	old, err := c.Drawings(ctx, record.DrawingSelection{Archive: origin.Archive, ObjectUID: objectUID})
	if err != nil || len(old)+len(drawings) == 0 {
		return err
	}
	// What was wrong with the object's earlier content no longer counts.
	if err := c.db.ClearRefusal(ctx, origin.Archive, objectUID); err != nil {
		return err
	}

	// byImage has nil for an image that the object no longer draws on.
	byImage := map[string]*record.Drawing{}
	archiveID := origin.ArchiveID
	for _, d := range old {
		byImage[d.ImageUID] = nil
		archiveID = cmp.Or(archiveID, d.Object.ArchiveID)
	}
	for _, d := range drawings {
		d.Object.ArchiveID = archiveID
		byImage[d.ImageUID] = d
	}
	for imageUID, d := range byImage {
		if err := c.setDrawing(ctx, origin.Archive, objectUID, imageUID, d); err != nil {
			return err
		}
	}
	return nil
}

// setDrawing saves or, for nil, deletes what an object draws on one image, and lets the image's markings follow.
func (c *Cervigrams) setDrawing(ctx context.Context, archive, objectUID, imageUID string, d *record.Drawing) error {
	// Without the lock, a change that is under way could call the image up to date without having seen this drawing.
	err := c.catalogue.WithLock(ctx, imageUID, func(ctx context.Context) error {
		return c.db.Update(ctx, func(tx *store.Tx) error {
			if d == nil {
				return tx.DeleteDrawing(ctx, archive, objectUID, imageUID)
			}
			return tx.SaveDrawing(ctx, archive, d)
		})
	})
	if err != nil {
		return err
	}

	i, err := c.catalogue.Get(ctx, archive, imageUID)
	if err == nil && i.Kind == record.Cervigram {
		_, err = c.catalogue.Refresh(ctx, i)
	}
	if errors.Is(err, record.ErrNotFound) || errors.Is(err, record.ErrDamaged) {
		// The drawing waits for its image, or for that to be mended.
		return nil
	}
	return err
}

// DeleteStrayDrawings removes the drawings that have waited too long for their image.
func (c *Cervigrams) DeleteStrayDrawings(ctx context.Context, now time.Time) error {
	return c.db.DeleteStrayDrawings(ctx, now.Add(-strayDrawingRetention))
}

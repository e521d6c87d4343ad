package catalogue

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"example.com/akin/sidecar/internal/metrics"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Origin is where an image came from.
type Origin struct {
	Archive string
	// ArchiveID is the archive's own ID for the image, if an event gave it.
	ArchiveID string
	// LikelyID stands in for ArchiveID until an event gives that.
	LikelyID string
	// Source is the name of an imported file.
	Source string
	// Charset is the character set that the archive's table names, or "".
	Charset string
	// Live asks for a report, as for an image that has just been stored.
	Live bool
	// Listed tells that a listing of the archive found the image, as in a backfill, and that no event announced it.
	Listed bool
	// Replayed tells that its event may repeat one that Akin handled before it was restored from a backup.
	Replayed bool
	// AlsoSave runs in the transaction that saves the image, if there is one. It may be nil.
	AlsoSave func(context.Context, *store.Tx) error
}

// announces tells that an event has told of the image.
func (o Origin) announces() bool { return o.Live && !o.Listed }

// Effect is what adding an image did.
type Effect string

// These are the effects of [Catalogue.Add].
const (
	Added     Effect = "added"
	Replaced  Effect = "replaced"
	Unchanged Effect = "unchanged"
)

// Add has an image described by its kind, and saves it with the reports that are due, all or nothing.
// Adding the same image again changes nothing.
func (c *Catalogue) Add(ctx context.Context, img *record.Image, origin Origin) (*record.Instance, Effect, error) {
	i, err := c.newRecord(img, origin)
	if err != nil {
		return nil, "", err
	}
	effect := Added
	ch := &change{Incoming: Incoming{Record: i, WorkingCopy: img.WorkingCopy()}}
	err = c.WithLock(ctx, img.SOPInstanceUID, func(ctx context.Context) error {
		defer metrics.Index.Time()()
		previous, err := c.previousRecord(ctx, i)
		if err == nil {
			err = c.mendWorkingCopy(ctx, previous, img)
		}
		switch {
		case err != nil:
			return err
		case previous.ID == 0:
			effect = Added
		case addsNothing(previous, i, origin):
			i, effect = previous, Unchanged
			return nil
		default:
			effect = Replaced
		}
		return c.replace(ctx, previous, ch, img, origin)
	})
	if err != nil {
		return nil, "", err
	}
	return i, effect, c.catchUp(ctx, ch.behind)
}

func (c *Catalogue) newRecord(img *record.Image, origin Origin) (*record.Instance, error) {
	i := &record.Instance{
		Archive:      origin.Archive,
		Instance:     img.Instance,
		Kind:         img.Kind,
		Modality:     img.Modality,
		StudyDate:    img.StudyDate,
		Patient:      c.cfg.PatientIn(origin.Archive, img.Patient),
		Rows:         img.Rows,
		Columns:      img.Columns,
		Frames:       img.Frames,
		Stage:        img.Stage,
		Pixels:       img.PixelDigest(),
		Header:       img.Header,
		Subject:      img.Subject,
		Unreportable: img.Unreportable,
	}
	// The digest covers what the object itself says, and none of the fields that are set after it.
	content, err := json.Marshal(i)
	if err != nil {
		return nil, err
	}
	i.Digest = fmt.Sprintf("%x", sha256.Sum256(content))
	i.Numbers = img.Numbers
	i.Derivation = img.Derivation
	i.Filing = img.Filing
	i.Orientation = img.Orientation
	i.FrameChoice = img.FrameChoice
	i.Attributes = img.Attributes
	i.LookupVersion = record.LookupVersion
	i.Source = origin.Source
	i.Charset = origin.Charset
	i.IndexedAt = time.Now().UTC()
	return i, nil
}

// previousRecord returns the stored record that a new one will replace, or an empty record if there is none.
// A stored image of another kind is removed, since nothing that was known of it still holds.
func (c *Catalogue) previousRecord(ctx context.Context, i *record.Instance) (*record.Instance, error) {
	previous, err := c.db.Instance(ctx, i.Archive, i.SOPInstanceUID)
	switch {
	case errors.Is(err, record.ErrNotFound):
		return new(record.Instance), nil
	case err != nil:
		return nil, err
	case previous.Kind != i.Kind:
		return new(record.Instance), c.remove(ctx, previous)
	}
	return previous, nil
}

// addsNothing tells that an image has come again with the same content, and with no news about its origin.
func addsNothing(previous, i *record.Instance, origin Origin) bool {
	newlyLive := (origin.Live && !previous.Live) || (origin.announces() && previous.Unannounced)
	newArchiveID := origin.ArchiveID != "" && origin.ArchiveID != previous.ArchiveID
	renumbered := previous.Numbers != (record.Numbers{}) && previous.Numbers != i.Numbers
	sameContent := previous.Digest == i.Digest && !renumbered && !attributesDiffer(previous, i)
	sameChoices := previous.Filing == i.Filing && reflect.DeepEqual(previous.FrameChoice, i.FrameChoice)
	sameCharset := previous.Charset == i.Charset
	return sameContent && sameCharset && sameChoices && !newlyLive && !newArchiveID
}

// replace saves a new record, and its working copy, in place of the previous one, which may be empty.
func (c *Catalogue) replace(
	ctx context.Context, previous *record.Instance, ch *change, img *record.Image, origin Origin,
) error {
	i := ch.Record
	i.ID = previous.ID
	i.LastWork = previous.LastWork
	i.Live = previous.Live || origin.Live
	i.ArchiveID = cmp.Or(origin.ArchiveID, previous.ArchiveID, origin.LikelyID)
	// An event that only repeats an earlier one asks for nothing.
	ch.Request.Reports = origin.Live && (!previous.Live || outbox.ImageDiffers(previous, i))
	// A listing, or a check before a send, may have found the content before its event came.
	awaitsEvent := !previous.Live || previous.Unannounced || outbox.ImageDiffers(previous, i)
	i.Unannounced = awaitsEvent && !origin.announces()
	ch.news.Arrived = awaitsEvent && origin.announces()
	ch.news.Replayed = origin.Replayed
	ch.alsoSave = origin.AlsoSave
	if previous.ID != 0 {
		ch.cameAgain = true
		ch.news.Before = previous
	}
	if previous.Pixels == i.Pixels {
		return c.commit(ctx, ch)
	}

	ch.OtherPicture = previous.ID != 0
	if err := c.carryWork(ctx, previous, i, img); err != nil {
		return err
	}
	if err := c.putWorkingCopy(ctx, i, ch.WorkingCopy); err != nil {
		return err
	}
	err := c.commit(ctx, ch)
	switch {
	case err != nil && ctx.Err() != nil:
		// An interrupted commit may have gone through, so the new copy must stay.
		return err
	case err != nil:
		return errors.Join(err, c.blobs.Delete(ctx, i.WorkingCopyName()))
	case previous.ID != 0:
		return c.blobs.Delete(ctx, previous.WorkingCopyName())
	}
	return nil
}

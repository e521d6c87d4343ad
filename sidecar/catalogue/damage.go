package catalogue

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"syscall"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/blob"
)

// CheckedCopy is a working copy that is known to have the pixels which its record names.
type CheckedCopy struct {
	PNG     []byte
	Picture image.Image
}

// ReadWorkingCopy reads a working copy, and checks it against the record's digest.
// The error matches [record.ErrDamaged] if the copy is missing, cut short, or of other pixels.
func ReadWorkingCopy(ctx context.Context, blobs blob.Store, i *record.Instance) (CheckedCopy, error) {
	file, err := blobs.Get(ctx, i.WorkingCopyName())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return CheckedCopy{}, fmt.Errorf("%w: %w", record.ErrDamaged, fs.ErrNotExist)
	case errors.Is(err, fs.ErrInvalid), errors.Is(err, syscall.EIO):
		return CheckedCopy{}, fmt.Errorf("%w: it cannot be read", record.ErrDamaged)
	case err != nil:
		// An outage of the storage says nothing about this copy.
		return CheckedCopy{}, err
	}

	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return CheckedCopy{}, fmt.Errorf("%w: %w", record.ErrDamaged, err)
	}
	if !hasDigest(picture, i.Pixels) {
		return CheckedCopy{}, fmt.Errorf("%w: it has other pixels than the record names", record.ErrDamaged)
	}
	return CheckedCopy{PNG: file, Picture: picture}, nil
}

func hasDigest(picture image.Image, digest string) bool {
	var img record.Image
	switch picture := picture.(type) {
	case *image.Gray:
		img.Grey = picture
	case *image.RGBA:
		img.Photograph = picture
	default:
		return false
	}
	return img.PixelDigest() == digest
}

// RecordDamage puts an image with a damaged working copy on the list of failures, from where ingest fetches it again.
// It tells whether the image was not listed yet. The error is [record.ErrNotFound] if the image has been removed or
// replaced since its record was read, in which case its copy is rightly gone.
func RecordDamage(ctx context.Context, db *store.Store, i *record.Instance, damage error) (isNew bool, err error) {
	refusal := record.Refusal{
		Archive: i.Archive,
		Subject: i.SOPInstanceUID,
		Outcome: record.Damaged,
		Cause:   fmt.Sprintf("%v; %s", damage, DamageRemedy(i)),
	}
	if i.Archive != config.Imported {
		refusal.Task = &record.Task{Event: event.Stored, Instance: i.Instance}
	}
	err = db.Update(ctx, func(tx *store.Tx) error {
		present, err := tx.Instance(ctx, i.Archive, i.SOPInstanceUID)
		if err != nil {
			return err
		}
		if present.Pixels != i.Pixels {
			return record.ErrNotFound
		}
		isNew, err = tx.AddFailure(ctx, refusal)
		return err
	})
	return isNew, err
}

// DamageRemedy says how an image's damaged working copy gets mended.
func DamageRemedy(i *record.Instance) string {
	if i.Archive == config.Imported {
		return "no archive holds the image, so import its file again"
	}
	return "Akin fetches the image again from its archive"
}

// checkedCopy is [ReadWorkingCopy], and also records and logs any damage that it finds.
// It must not be called within a transaction.
func (c *Catalogue) checkedCopy(ctx context.Context, i *record.Instance) (CheckedCopy, error) {
	checked, readErr := ReadWorkingCopy(ctx, c.blobs, i)
	if readErr == nil {
		return checked, nil
	}
	if !errors.Is(readErr, record.ErrDamaged) {
		return CheckedCopy{}, fmt.Errorf("working copy of %s: %w", i.SOPInstanceUID, readErr)
	}

	log := c.log.With("archive", i.Archive, "instance", i.SOPInstanceUID)
	isNew, err := RecordDamage(ctx, c.db, i, readErr)
	switch {
	case errors.Is(err, record.ErrNotFound):
		return CheckedCopy{}, fmt.Errorf("image %s: %w (%w)", i.SOPInstanceUID, err, fs.ErrNotExist)
	case err != nil:
		log.Warn("a damaged working copy could not be listed among the failures", "error", err)
	case isNew:
		log.Warn("a working copy is damaged; "+DamageRemedy(i), "error", readErr)
	}
	return CheckedCopy{}, fmt.Errorf("image %s: %w; %s", i.SOPInstanceUID, readErr, DamageRemedy(i))
}

// mendWorkingCopy writes the working copy of a stored record anew, if it is damaged and img has the same pixels.
// The record may be empty. Call it under the image's lock.
func (c *Catalogue) mendWorkingCopy(ctx context.Context, stored *record.Instance, img *record.Image) error {
	if stored.ID == 0 || stored.Pixels != img.PixelDigest() {
		return nil
	}
	_, damage := ReadWorkingCopy(ctx, c.blobs, stored)
	if !errors.Is(damage, record.ErrDamaged) {
		return damage
	}
	if err := c.putWorkingCopy(ctx, stored, img.WorkingCopy()); err != nil {
		return err
	}
	c.log.Info("mended a working copy", "archive", stored.Archive, "instance", stored.SOPInstanceUID, "damage", damage)
	// A refresh may have passed over the image while it had no copy.
	c.NoteOutdated()
	return nil
}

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

	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/metrics"
	"example.com/akin/sidecar/store"
)

// Origin is where an image came from.
type Origin struct {
	Archive, ArchiveID string
	// LikelyID stands in for ArchiveID until an event tells it.
	LikelyID string
	// Source is the name of an imported file.
	Source string
	// Live asks for a report, as for an image that has just been stored.
	Live bool
}

// Effect is what adding an image did.
type Effect string

// The effects of [Catalogue.Add].
const (
	Added     Effect = "added"
	Replaced  Effect = "replaced"
	Unchanged Effect = "unchanged"
)

// Add indexes and tags an image, and puts its report in the outbox if one is
// due, all or nothing. Adding the same image again changes nothing. A
// cervigram is left unsettled, for package colposcopy to describe.
func (c *Catalogue) Add(ctx context.Context, img *intake.Image, origin Origin) (*store.Instance, Effect, error) {
	ctx, unlock, err := c.Lock(ctx, img.SOPInstanceUID)
	if err != nil {
		return nil, "", err
	}
	defer unlock()
	defer metrics.Index.Time()()
	record, err := c.newRecord(img, origin)
	if err != nil {
		return nil, "", err
	}
	effect := Added
	old, err := c.Store.Instance(ctx, origin.Archive, img.SOPInstanceUID)
	switch {
	case errors.Is(err, store.ErrNotFound):
		old = new(store.Instance)
	case err != nil:
		return nil, "", err
	case old.Kind != record.Kind: // nothing that was known of it still holds
		if err := c.remove(ctx, old); err != nil {
			return nil, "", err
		}
		old = new(store.Instance)
	case old.Digest == record.Digest && (old.Live || !origin.Live) && cmp.Or(origin.ArchiveID, old.ArchiveID) == old.ArchiveID:
		return old, Unchanged, c.clearRefusal(ctx, old)
	default:
		effect = Replaced
	}
	record.ID, record.Live, record.ArchiveID = old.ID, old.Live || origin.Live, cmp.Or(origin.ArchiveID, old.ArchiveID, origin.LikelyID)
	samePixels := old.Pixels == record.Pixels
	if samePixels {
		record.Correction = old.Correction
	} else if err := c.keepCorrection(ctx, old); err != nil {
		return nil, "", err
	} else if _, err := c.keptCorrections().Get(ctx, record.WorkingCopy(), &record.Correction); err != nil {
		return nil, "", err
	} else if err := c.putWorkingCopy(ctx, record, img.Reduced()); err != nil {
		return nil, "", err
	}
	var signature store.Signature
	if err = c.examine(ctx, record, &signature, img.WorkingCopy); err == nil {
		err = c.save(ctx, record, signature, occasionOf(old, record, origin.Live))
	}
	if err != nil {
		if !samePixels && ctx.Err() == nil { // an interrupted commit may have gone through
			err = errors.Join(err, c.Blobs.Delete(ctx, record.WorkingCopy()))
		}
		return nil, "", err
	}
	if t := record.Tagging; t != nil && effect == Added {
		metrics.CountTag(t.Confidence >= c.Config.ReportThreshold, t.Unfamiliar)
	}
	if effect == Replaced && !samePixels {
		if err := c.Blobs.Delete(ctx, old.WorkingCopy()); err != nil {
			return nil, "", err
		}
	}
	return record, effect, c.clearRefusal(ctx, record)
}

// occasionOf returns the reports that may be due when a record takes the place of an old one, which may be empty.
func occasionOf(old, record *store.Instance, live bool) (o occasion) {
	changed := old.Pixels != record.Pixels || !reflect.DeepEqual(old.Header, record.Header) ||
		old.PatientKey() != record.PatientKey() || old.StudyInstanceUID != record.StudyInstanceUID || old.Unreportable != record.Unreportable
	if changed { // a report that the new content has made untrue is replaced, live or not
		o |= rewriting
	}
	if live && (changed || !old.Live) {
		o |= firstReport
	}
	if old.ID == 0 {
		o |= returning
	} else if old.PatientKey() != record.PatientKey() {
		if o |= reassigned; !live {
			o |= merged
		}
	} else if old.StudyInstanceUID != record.StudyInstanceUID {
		o |= reassigned
	}
	return o
}

func (c *Catalogue) newRecord(img *intake.Image, origin Origin) (*store.Instance, error) {
	record := &store.Instance{
		Archive: origin.Archive, Instance: img.Instance, Kind: img.Kind, Modality: img.Modality, StudyDate: img.StudyDate,
		Patient: store.Patient{Issuer: Issuer(c.Config, origin.Archive, img.Issuer), ID: img.PatientID, Name: img.PatientName, BirthDate: img.BirthDate},
		Rows:    img.Rows, Columns: img.Columns, Frames: img.Frames, Stage: img.Stage,
		Pixels: img.PixelDigest(), Header: img.Header, Subject: img.Subject, Unreportable: img.Unreportable,
	}
	content, err := json.Marshal(record)
	record.Source = origin.Source
	record.Digest, record.IndexedAt = fmt.Sprintf("%x", sha256.Sum256(content)), time.Now().UTC()
	return record, err
}

func (c *Catalogue) clearRefusal(ctx context.Context, i *store.Instance) error {
	return c.Store.ClearRefusal(ctx, i.Archive, i.SOPInstanceUID)
}

// save writes a record, and in the same transaction the report that the occasion calls for.
func (c *Catalogue) save(ctx context.Context, i *store.Instance, signature store.Signature, occasion occasion) error {
	var queued bool
	err := c.Store.Update(ctx, func(tx *store.Tx) (err error) {
		if err := CheckBars(ctx, tx.Queries, i.Archive, i.SOPInstanceUID, i.PatientKey()); err != nil {
			return err
		}
		if occasion&reassigned != 0 {
			err = tx.Withdraw(ctx, i.Archive, i.SOPInstanceUID)
		}
		if err == nil && occasion&merged != 0 {
			err = tx.Reassign(ctx, i.Archive, i.SOPInstanceUID, i.PatientKey())
		}
		if err != nil {
			return err
		}
		if err := tx.Save(ctx, i, signature); err != nil {
			return err
		}
		queued, err = c.reportTag(ctx, tx, i, occasion)
		return err
	})
	if queued {
		c.ReportsDue.Ring()
	}
	return err
}

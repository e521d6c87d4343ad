package ingest

import (
	"context"
	"errors"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/record"
)

// handleDeletion brings the catalogue in line with an instance that may have been deleted.
func (x *indexer) handleDeletion(ctx context.Context, task record.Task) error {
	pushed, err := x.parts.Store.Original(ctx, x.name, task.SOPInstanceUID)
	if errors.Is(err, record.ErrNotFound) {
		return x.removeIfGone(ctx, task.SOPInstanceUID)
	}
	if err != nil {
		return err
	}
	// A pushed object keeps the UID alive, but may have other content than the one that was indexed.
	return x.index(ctx, record.Task{Event: event.Stored, Instance: pushed.Instance})
}

// removeIfGone removes an instance from the catalogue if the archive says that it no longer has it.
func (x *indexer) removeIfGone(ctx context.Context, uid string) error {
	known, err := x.parts.Catalogue.Get(ctx, x.name, uid)
	if errors.Is(err, record.ErrNotFound) {
		if report, err := x.parts.Store.Report(ctx, x.name, uid); err == nil {
			return x.checkSentReport(ctx, report)
		}
		return x.removeDrawingsIfGone(ctx, record.DrawingSelection{ObjectUID: uid})
	}
	if err != nil {
		return err
	}
	held, err := x.holds(ctx, known.Instance)
	if held || err != nil {
		return err
	}
	return x.parts.Catalogue.Remove(ctx, x.name, uid)
}

// removeDrawingsIfGone does the same for the drawings and the text of one report, presentation state or segmentation.
func (x *indexer) removeDrawingsIfGone(ctx context.Context, object record.DrawingSelection) error {
	if namesNothing := object == (record.DrawingSelection{}); namesNothing {
		return nil
	}
	text := record.TextSelection{ObjectUID: object.ObjectUID, ArchiveID: object.ArchiveID}
	if err := x.removeTextIfGone(ctx, text); err != nil {
		return err
	}
	object.Archive = x.name
	drawings, err := x.parts.Drawings.Drawings(ctx, object)
	if err != nil || len(drawings) == 0 {
		return err
	}
	held, err := x.holds(ctx, drawings[0].Object)
	if held || err != nil {
		return err
	}
	return x.parts.Drawings.SetDrawings(ctx, catalogue.Origin{Archive: x.name}, drawings[0].Object.SOPInstanceUID, nil)
}

// holds tells whether the spool or the archive has an instance. It waits out an outage of the archive.
func (x *indexer) holds(ctx context.Context, instance event.Instance) (held bool, err error) {
	err = x.link.Request(ctx, func() (err error) {
		held, err = x.holdsNow(ctx, instance)
		return err
	})
	return held, err
}

// holdsNow asks only once. It looks in the spool first, since a pushed object moves from there to the archive
// and never back.
func (x *indexer) holdsNow(ctx context.Context, instance event.Instance) (bool, error) {
	spooled, err := x.isSpooled(ctx, instance)
	if err != nil {
		return false, archive.LocalError(err)
	}
	if spooled {
		return true, nil
	}
	return x.link.Archive.Holds(ctx, instance)
}

// isSpooled tells whether a pushed original stands in for an instance.
func (x *indexer) isSpooled(ctx context.Context, instance event.Instance) (bool, error) {
	_, err := x.parts.Store.Original(ctx, x.name, instance.SOPInstanceUID)
	if errors.Is(err, record.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

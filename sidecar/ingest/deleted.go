package ingest

import (
	"context"
	"errors"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/record"
)

// removeIfGone removes an instance from the catalogue if the archive says that it no longer has it.
func (x *indexer) removeIfGone(ctx context.Context, uid string) error {
	known, err := x.parts.Catalogue.Get(ctx, x.name, uid)
	if errors.Is(err, record.ErrNotFound) {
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

// removeDrawingsIfGone does the same for the drawings of one report, presentation state or segmentation.
func (x *indexer) removeDrawingsIfGone(ctx context.Context, object record.DrawingSelection) error {
	if namesNothing := object == (record.DrawingSelection{}); namesNothing {
		return nil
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

// holds tells whether the spool or the archive has an instance. It looks in the spool first, since a pushed object
// moves from there to the archive and never back.
func (x *indexer) holds(ctx context.Context, instance event.Instance) (held bool, err error) {
	err = x.link.Request(ctx, func() error {
		_, err := x.parts.Store.Original(ctx, x.name, instance.SOPInstanceUID)
		if errors.Is(err, record.ErrNotFound) {
			held, err = x.link.Archive.Holds(ctx, instance)
			return err
		}
		if err != nil {
			return archive.LocalError(err)
		}
		held = true
		return nil
	})
	return held, err
}

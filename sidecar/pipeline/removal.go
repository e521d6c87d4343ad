package pipeline

import (
	"cmp"
	"context"
	"errors"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/store"
)

// removeIfGone removes an instance from the catalogue if the archive says that it has it no more.
func (l *Lane) removeIfGone(ctx context.Context, uid string) error {
	known, err := l.catalogue.Store.Instance(ctx, l.cfg.Name, uid)
	if errors.Is(err, store.ErrNotFound) {
		return l.eraseIfGone(ctx, store.DrawingSelection{ObjectUID: uid})
	}
	if err != nil {
		return err
	}
	if held, err := l.stillHeld(ctx, known.Instance); held || err != nil {
		return err
	}
	return l.catalogue.Remove(ctx, l.cfg.Name, uid)
}

// eraseIfGone does the same for the markings of a report, presentation state or segmentation.
func (l *Lane) eraseIfGone(ctx context.Context, which store.DrawingSelection) error {
	if which == (store.DrawingSelection{}) {
		return nil
	}
	which.Archive = l.cfg.Name
	drawings, err := l.catalogue.Store.Drawings(ctx, which)
	if len(drawings) == 0 {
		return err
	}
	if held, err := l.stillHeld(ctx, drawings[0].Object); held || err != nil {
		return err
	}
	return l.clinic().Erase(ctx, l.cfg.Name, drawings[0].Object.SOPInstanceUID)
}

func (l *Lane) stillHeld(ctx context.Context, instance event.Instance) (held bool, err error) {
	err = l.ask(ctx, func() (err error) {
		held, err = l.holds(ctx, instance)
		return err
	})
	return held, err
}

// drop removes an instance, be it an image or a marking.
func (l *Lane) drop(ctx context.Context, uid string) error {
	return cmp.Or(l.catalogue.Remove(ctx, l.cfg.Name, uid), l.clinic().Erase(ctx, l.cfg.Name, uid))
}

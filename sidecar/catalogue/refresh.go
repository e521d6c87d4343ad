package catalogue

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/record"
)

// Refresh has a stored image described again by its kind, with the present model and formats.
// A later model's answer changes no report.
func (c *Catalogue) Refresh(ctx context.Context, image *record.Instance) (*record.Instance, error) {
	ch := new(change)
	err := c.refresh(ctx, image, ch)
	return ch.Record, err
}

// MakeLive treats a stored image as if it had just arrived: it is described again, and gets its reports.
func (c *Catalogue) MakeLive(ctx context.Context, image *record.Instance) error {
	return c.refresh(ctx, image, &change{Incoming: Incoming{Request: Request{Reports: true}}})
}

func (c *Catalogue) refresh(ctx context.Context, image *record.Instance, ch *change) error {
	return c.changeStored(ctx, image, ch, func(ctx context.Context) (err error) {
		ch.Record.Live = ch.Record.Live || ch.Request.Reports
		ch.WorkingCopy, err = c.WorkingCopy(ctx, ch.Record)
		return err
	})
}

// RefreshOutdated refreshes the images of every kind that are outdated, and returns their number.
// One that fails does not keep it from the others. One with a damaged working copy is left until that is mended.
func (c *Catalogue) RefreshOutdated(ctx context.Context) (int, error) {
	var refreshing errgroup.Group
	refreshing.SetLimit(config.Cores)
	var total atomic.Int64
	start := func(i *record.Instance) error {
		c.priority.WaitForLive(ctx)
		refreshing.Go(func() error {
			defer c.priority.AcquireCore()()
			_, err := c.Refresh(ctx, i)
			if errors.Is(err, record.ErrNotFound) || errors.Is(err, record.ErrDamaged) {
				return nil
			}
			total.Add(1)
			return err
		})
		return ctx.Err()
	}

	// These were left behind by a crash.
	catchUp := func(i *record.Instance) error {
		refreshing.Go(func() error { return c.catchUp(ctx, []int64{i.ID}) })
		return ctx.Err()
	}
	failures := []error{c.Each(ctx, record.Selection{Behind: true}, catchUp)}
	for _, kind := range c.kinds {
		failures = append(failures, c.Each(ctx, kind.Outdated(), start))
	}
	failures = append(failures, refreshing.Wait())
	return int(total.Load()), errors.Join(failures...)
}

// NoteOutdated tells [Catalogue.KeepRefreshed] that a kind now describes images otherwise, as with a new model.
func (c *Catalogue) NoteOutdated() { c.outdated.Raise() }

// KeepRefreshed refreshes images as they become outdated, until ctx ends. Run it on one node at a time.
func (c *Catalogue) KeepRefreshed(ctx context.Context) {
	for {
		outdated := c.outdated.Next()
		refreshed, err := c.RefreshOutdated(ctx)
		pause := time.Hour
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			c.log.Warn("tagging the stored images again", "error", err)
			pause = time.Minute
		case refreshed > 0:
			c.log.Info("tagged the stored images again, in Akin only", "images", refreshed)
			// Some may have been added under the old model meanwhile.
			pause = time.Second
		}
		if !background.Sleep(ctx, pause, outdated) {
			return
		}
	}
}

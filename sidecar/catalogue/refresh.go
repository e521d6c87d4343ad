package catalogue

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/record"
)

// Refresh has a stored image described again by its kind, with the present model and formats. It changes no report.
func (c *Catalogue) Refresh(ctx context.Context, image *record.Instance) (*record.Instance, error) {
	return c.Change(ctx, image, func(ctx context.Context, i *record.Instance) (Update, error) {
		workingCopy, err := c.WorkingCopy(ctx, i)
		if err != nil {
			return Update{}, err
		}
		update, err := c.kinds[i.Kind].Describe(ctx, Draft{Record: i, WorkingCopy: workingCopy})
		update.Reports = nil
		return update, err
	})
}

// RefreshOutdated refreshes the images of every kind that are outdated, and returns their number.
// One that fails does not keep it from the others.
func (c *Catalogue) RefreshOutdated(ctx context.Context) (int, error) {
	var refreshing errgroup.Group
	refreshing.SetLimit(config.Cores)
	total := 0
	start := func(i *record.Instance) error {
		c.priority.WaitForLive(ctx)
		total++
		refreshing.Go(func() error {
			defer c.priority.AcquireCore()()
			_, err := c.Refresh(ctx, i)
			if errors.Is(err, record.ErrNotFound) {
				return nil
			}
			return err
		})
		return ctx.Err()
	}

	var failures []error
	for _, kind := range c.kinds {
		failures = append(failures, c.Each(ctx, kind.Outdated(), start))
	}
	failures = append(failures, refreshing.Wait())
	return total, errors.Join(failures...)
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

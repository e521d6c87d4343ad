package pipeline

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store"
)

// screenedRetention is how long `akin failures list --skipped` remembers the objects that were never fetched.
const screenedRetention = 7 * 24 * time.Hour

// keepFresh brings the stored images up to each new model, encoder or signature version.
func (p *Pipeline) keepFresh(ctx context.Context) {
	for {
		changed := p.catalogue.ModelChanged.Next()
		n, err := p.Refresh(ctx)
		err = errors.Join(err, p.clinic().Tidy(ctx, time.Now()), p.catalogue.Store.ForgetScreened(ctx, time.Now().Add(-screenedRetention)))
		pause := time.Hour
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			p.log.Warn("tagging the stored images again", "error", err)
			pause = time.Minute
		case n > 0:
			p.log.Info("tagged the stored images again, in Akin only", "images", n)
			pause = time.Second // some may have been added under the old model meanwhile
		}
		if !sleep(ctx, pause, changed) {
			return
		}
	}
}

// Refresh describes and tags the stored images that are out of date, and
// returns their number. One that fails does not keep it from the others.
func (p *Pipeline) Refresh(ctx context.Context) (n int, err error) {
	stale := store.Selection{Stale: new(p.catalogue.Versions())}
	var group errgroup.Group
	group.SetLimit(config.Cores)
	err = p.catalogue.Store.Pages(ctx, stale, func(page []*store.Instance) error {
		for _, i := range page {
			p.giveWay(ctx)
			n++
			group.Go(func() error {
				defer p.catalogue.Precedence.Yield()()
				if _, err := p.catalogue.Refresh(ctx, i); !errors.Is(err, store.ErrNotFound) {
					return err
				}
				return nil
			})
		}
		return ctx.Err()
	})
	return n, errors.Join(err, group.Wait())
}

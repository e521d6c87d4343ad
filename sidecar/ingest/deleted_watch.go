package ingest

import (
	"context"
	"slices"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/record"
)

const (
	// imagesPerPage is how many records are read at once. Each round of a sweep asks about the newest page,
	// where deletions are likeliest, and about pagesPerRound older ones.
	imagesPerPage = 500
	pagesPerRound = 10
	// newestPage stands in for a record's ID where a page is to start at the newest image.
	newestPage = 0

	// The pause after a round is so many times as long as the archive took to count its instances, and to look
	// Akin's up. That bounds the share of the archive's time that each takes.
	countPauseFactor  = 100
	lookupPauseFactor = 10
	shortestPause     = 10 * time.Second
	longestPause      = 5 * time.Minute
)

// deletionWatch finds the deletions that an archive's feed does not tell of. Whenever the archive may have deleted
// something, it sweeps the catalogue from the newest image to the oldest, in rounds of a bounded size.
type deletionWatch struct {
	*indexer
	finder archive.DeletionFinder

	// sweepDue tells that something may have been deleted since the last sweep began.
	sweepDue bool
	// sweptTo is the ID of the last record that the sweep has passed, or 0 if no sweep is under way.
	sweptTo int64
	// newestDue asks for one more look at the newest images, since a sweep misses one that is still being indexed.
	newestDue bool
	// pause is the wait that the requests of this round have earned the archive.
	pause time.Duration
}

// watchDeletions removes what the archive deletes, until ctx ends. It returns at once if the archive has no cheap
// way to find that.
func (x *indexer) watchDeletions(ctx context.Context) {
	finder, ok := x.link.Archive.(archive.DeletionFinder)
	if !ok {
		return
	}
	w := &deletionWatch{indexer: x, finder: finder}
	for background.Sleep(ctx, min(max(w.pause, shortestPause), longestPause), nil) {
		w.pause = 0
		err := w.round(ctx)
		if ctx.Err() == nil {
			x.link.Monitor.Record("deletion check", err)
		}
	}
}

// round does the next part of a sweep, if one is due. After an error, the next round does the same part again.
func (w *deletionWatch) round(ctx context.Context) error {
	err := w.ask(ctx, countPauseFactor, func() error {
		deleted, err := w.finder.MayHaveDeleted(ctx)
		w.sweepDue = w.sweepDue || deleted
		return err
	})
	switch {
	case err != nil:
		return err
	case w.sweepDue || w.sweptTo != 0:
		return w.sweep(ctx)
	case w.newestDue:
		return w.checkNewest(ctx)
	}
	return nil
}

// sweep asks about the newest images, and about the next pages of older ones. It starts a sweep if none is under way.
func (w *deletionWatch) sweep(ctx context.Context) error {
	var found findings
	next, err := w.checkPage(ctx, newestPage, &found)
	if err != nil {
		return err
	}
	starting := w.sweptTo == 0
	if starting {
		if err := w.checkDrawings(ctx, &found); err != nil {
			return err
		}
	} else {
		next = w.sweptTo
	}
	for page := 0; page < pagesPerRound && next != 0; page++ {
		next, err = w.checkPage(ctx, next, &found)
		if err != nil {
			return err
		}
	}
	if err := w.removeMissing(ctx, found); err != nil {
		return err
	}

	if starting {
		w.sweepDue = false
	}
	w.sweptTo = next
	w.newestDue = true
	return nil
}

// checkNewest asks about the newest images once more, after a sweep has ended.
func (w *deletionWatch) checkNewest(ctx context.Context) error {
	var found findings
	if _, err := w.checkPage(ctx, newestPage, &found); err != nil {
		return err
	}
	if err := w.removeMissing(ctx, found); err != nil {
		return err
	}
	w.newestDue = false
	return nil
}

// findings is what one round has learnt.
type findings struct {
	// checked counts the images and drawings that were asked about, and missing has those that the archive lacks.
	checked int
	missing []event.Instance
	// missingReports has those of Akin's own reports that the archive lacks.
	missingReports []event.Instance
}

// checkPage asks about the page of images below a record's ID, or the newestPage, and about their reports.
// It returns the ID at which the next page starts, or 0 after the last.
func (w *deletionWatch) checkPage(ctx context.Context, below int64, found *findings) (next int64, err error) {
	w.parts.Priority.WaitForLive(ctx)
	page, err := w.parts.Catalogue.List(ctx, record.Selection{Filter: w.ownImages(), Before: below}, imagesPerPage)
	if err != nil {
		return 0, err
	}
	var images []event.Instance
	var uids []string
	for _, i := range page {
		images = append(images, i.Instance)
		uids = append(uids, i.SOPInstanceUID)
	}
	if err := w.checkObjects(ctx, images, found); err != nil {
		return 0, err
	}

	if err := w.checkTextsBeside(ctx, images, found); err != nil {
		return 0, err
	}

	sent, err := w.parts.Store.SentReportsAbout(ctx, w.name, uids)
	if err != nil {
		return 0, err
	}
	var reports []event.Instance
	for _, report := range sent {
		reports = append(reports, *report)
	}
	missing, err := w.missing(ctx, reports)
	found.missingReports = append(found.missingReports, missing...)
	if err != nil || len(page) < imagesPerPage {
		return 0, err
	}
	return page[len(page)-1].ID, nil
}

func (w *deletionWatch) checkDrawings(ctx context.Context, found *findings) error {
	drawings, err := w.parts.Drawings.Drawings(ctx, record.DrawingSelection{Archive: w.name})
	if err != nil {
		return err
	}
	var objects []event.Instance
	for _, d := range drawings {
		objects = append(objects, d.Object)
	}
	// One object may draw on several images.
	return w.checkObjects(ctx, slices.Compact(objects), found)
}

// checkObjects asks about some images or drawings. One that still waits in the spool is neither missing nor counted.
func (w *deletionWatch) checkObjects(ctx context.Context, objects []event.Instance, found *findings) error {
	missing, err := w.missing(ctx, objects)
	if err != nil {
		return err
	}
	held := len(objects) - len(missing)
	found.checked += held
	for _, instance := range missing {
		spooled, err := w.isSpooled(ctx, instance)
		if err != nil {
			return err
		}
		if !spooled {
			found.checked++
			found.missing = append(found.missing, instance)
		}
	}
	return nil
}

func (w *deletionWatch) missing(ctx context.Context, instances []event.Instance) (missing []event.Instance, err error) {
	err = w.ask(ctx, lookupPauseFactor, func() (err error) {
		missing, err = w.finder.Missing(ctx, instances)
		return err
	})
	return missing, err
}

// ask makes a request of the archive. If it succeeds, the pause after the round grows by a multiple of its time.
func (w *deletionWatch) ask(ctx context.Context, pauseFactor time.Duration, request func() error) error {
	return w.link.Request(ctx, func() error {
		start := time.Now()
		if err := request(); err != nil {
			return err
		}
		w.pause += pauseFactor * time.Since(start)
		return nil
	})
}

// removeMissing does a deletion's task for each missing object, unless the archive may be the wrong one.
// The task asks the archive once more before it removes anything.
func (w *deletionWatch) removeMissing(ctx context.Context, found findings) error {
	if err := w.doubtDenials(len(found.missing), found.checked); err != nil {
		return err
	}
	for _, instance := range slices.Concat(found.missing, found.missingReports) {
		if err := w.complete(ctx, record.Task{Event: event.Deleted, Instance: instance}); err != nil {
			return err
		}
	}
	return nil
}

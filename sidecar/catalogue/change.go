package catalogue

import (
	"context"
	"errors"
	"slices"

	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// change is one pass of an image through its kind and into the database. Every saved record is the result of one.
type change struct {
	Incoming
	// cameAgain tells that the image has just arrived, and takes the place of a stored record.
	cameAgain bool
	// onlyReports tells that the record need not be written, unless there is new work to show.
	onlyReports bool
	// alsoSave is [Origin.AlsoSave].
	alsoSave func(context.Context, *store.Tx) error
	// news is what the outbox's destinations are told of the change.
	news outbox.Change

	// queued counts the reports that the change has made pending.
	queued int
	// behind has the IDs of the images whose records do not yet show the work that the change has saved.
	behind []int64
}

// changeStored makes a change to the present record of an image. The function prepare, which may be nil, runs under the
// image's lock once the change has that record.
func (c *Catalogue) changeStored(
	ctx context.Context, image *record.Instance, ch *change, prepare func(context.Context) error,
) error {
	err := c.WithLock(ctx, image.SOPInstanceUID, func(ctx context.Context) (err error) {
		ch.Record, err = c.db.InstanceByID(ctx, image.ID)
		if err != nil {
			return err
		}
		ch.news.Before = new(*ch.Record)
		if prepare != nil {
			if err := prepare(ctx); err != nil {
				return err
			}
		}
		return c.commit(ctx, ch)
	})
	if err != nil {
		return err
	}
	return c.catchUp(ctx, ch.behind)
}

// commit has an image described by its kind, and saves the result with the reports that are due, all or nothing.
// The caller holds the image's lock, and catches up afterwards.
func (c *Catalogue) commit(ctx context.Context, ch *change) error {
	undescribed := *ch.Record
	for {
		err := c.describeAndSave(ctx, ch)
		if !errors.Is(err, errNewWork) {
			return err
		}
		*ch.Record = undescribed
	}
}

// errNewWork tells that work was saved while the image was being described. Work is saved without the image's lock.
var errNewWork = errors.New("there is new work on the picture")

func (c *Catalogue) describeAndSave(ctx context.Context, ch *change) error {
	i := ch.Record
	history, err := c.db.History(ctx, i.Archive, i.Pixels)
	if err != nil {
		return err
	}
	// A picture that has just arrived brings its work along, and none of that is news.
	shown := i.LastWork
	i.LastWork = history.LastID()
	if i.ID == 0 || ch.OtherPicture {
		shown = i.LastWork
	}
	i.Collections = history.Collections()
	ch.onlyReports = ch.onlyReports && i.LastWork == shown
	ch.Work = history.For(i)
	i.ShowFindings(ch.Work)
	ch.news.NewWork = ch.Work.StoredAfter(shown).Where(isNewsToDestinations)

	update, err := c.kinds[i.Kind].Describe(ctx, ch.Incoming)
	if err != nil {
		return err
	}
	for n := range update.Reports {
		candidate := &update.Reports[n]
		candidate.Requested = ch.Request.Reports
		candidate.Overrules = candidate.Overrules || ch.Request.Rewrite
		if work := ch.Work.Latest(candidate.Topic); work != nil {
			candidate.Act = &work.Act
			candidate.Overrules = candidate.Overrules || !work.Withdrawn
			// What a person has just said is reported, even of an image that was only backfilled.
			justSaid := !work.Withdrawn && work.ID > shown
			candidate.Requested = candidate.Requested || justSaid
		}
	}
	return c.db.Update(ctx, func(tx *store.Tx) error { return c.save(ctx, tx, ch, update) })
}

// isNewsToDestinations leaves out findings and collections, which stay in Akin.
func isNewsToDestinations(w *record.Work) bool {
	_, isCollection := record.CollectionOf(w.Topic)
	return !w.IsFindings() && !isCollection
}

func (c *Catalogue) save(ctx context.Context, tx *store.Tx, ch *change, update Update) (err error) {
	i := ch.Record
	lastWork, err := tx.LastWork(ctx, i.Archive, i.Pixels)
	if err != nil {
		return err
	}
	if lastWork != i.LastWork {
		return errNewWork
	}
	if err := checkBlocklist(ctx, tx.Queries, i.Archive, i.SOPInstanceUID, i.PatientKey()); err != nil {
		return err
	}
	if ch.cameAgain {
		if err := c.noteReplacement(ctx, tx, ch.news.Before, i); err != nil {
			return err
		}
	}
	if !ch.onlyReports {
		if err := tx.SaveInstance(ctx, i, update.SearchKey); err != nil {
			return err
		}
		c.followCommit(ctx, tx, i.Kind)
	}
	if update.Save != nil {
		if err := update.Save(ctx, tx); err != nil {
			return err
		}
	}
	if ch.alsoSave != nil {
		if err := ch.alsoSave(ctx, tx); err != nil {
			return err
		}
	}
	// An image that has arrived, or has come again, has its working copy with it.
	if ch.WorkingCopy != nil {
		ch.behind, err = saveWork(ctx, tx, i, inheritFindings)
		if err != nil {
			return err
		}
	}
	ch.queued, err = c.outbox.Consider(ctx, tx, i, update.Reports)
	if err != nil {
		return err
	}
	if ch.onlyReports && !update.Marked {
		return nil
	}
	ch.news.After = i
	ch.news.Marked = update.Marked
	return c.outbox.ImageChanged(ctx, tx, &ch.news)
}

func (c *Catalogue) noteReplacement(ctx context.Context, tx *store.Tx, previous, i *record.Instance) error {
	if previous.Pixels != i.Pixels {
		if err := tx.PictureLeft(ctx, previous); err != nil {
			return err
		}
	}
	return c.outbox.ImageReplaced(ctx, tx, previous, i)
}

// catchUp lets the records and reports of some images follow what has been committed about them.
// If it is cut short, [Catalogue.RefreshOutdated] does the rest.
func (c *Catalogue) catchUp(ctx context.Context, behind []int64) error {
	slices.Sort(behind)
	var failures []error
	for _, id := range slices.Compact(behind) {
		i, err := c.db.InstanceByID(ctx, id)
		if err == nil {
			err = c.changeStored(ctx, i, new(change), nil)
		}
		// An image may have been deleted or forgotten meanwhile.
		_, blocked := errors.AsType[record.Blocked](err)
		if err != nil && !errors.Is(err, record.ErrNotFound) && !blocked {
			c.NoteOutdated()
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

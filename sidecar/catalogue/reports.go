package catalogue

import (
	"context"
	"errors"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Report has the outbox consider an image's reports again. It returns how many that has queued.
func (c *Catalogue) Report(ctx context.Context, image *record.Instance, request Request) (int, error) {
	ch := &change{Incoming: Incoming{Request: request}, onlyReports: true}
	err := c.changeStored(ctx, image, ch, nil)
	return ch.queued, err
}

// ErrImageUnknown tells that a report does not name its picture, and so cannot be taken up before its image is.
var ErrImageUnknown = errors.New("a report of Akin's about an image that is not in the catalogue")

// ReportFound takes up a report of Akin's that the archive holds, with the person's work that it tells of.
// That gives back what was done after a backup, and keeps a second installation from saying the same again.
func (c *Catalogue) ReportFound(ctx context.Context, found *record.FoundReport) error {
	return c.takeNews(ctx, &found.Report, func(tx *store.Tx, i *record.Instance) ([]int64, error) {
		if err := checkBlocklist(ctx, tx.Queries, found.Archive, found.SOPInstanceUID, found.Patient); err != nil {
			return nil, err
		}
		work, err := workIn(found, i)
		if err != nil {
			return nil, err
		}
		if err := c.outbox.ReportFound(ctx, tx, found); err != nil {
			return nil, err
		}
		return saveMissingWork(ctx, tx, i, work)
	})
}

// workIn returns the work that a report tells of. The image is nil if the catalogue does not have it.
func workIn(found *record.FoundReport, i *record.Instance) ([]*record.Work, error) {
	if found.Act == nil {
		return nil, nil
	}
	w := &record.Work{
		Archive:  found.Archive,
		Pixels:   found.Pixels,
		Patient:  found.Patient,
		Study:    found.StudyInstanceUID,
		ImageUID: found.ImageUID,
		Topic:    found.Topic,
		Act:      *found.Act,
	}
	if w.Pixels != "" {
		return []*record.Work{w}, nil
	}

	// The report of an earlier version names only a UID. It is believed for the image in the same patient's study.
	if i == nil {
		return nil, ErrImageUnknown
	}
	if !found.IsFor(i) {
		return nil, nil
	}
	w.Pixels = i.PixelsOfFirstFrame()
	if w.Marking != nil {
		w.Size = i.Size()
	}
	return []*record.Work{w}, nil
}

// ReportArrived records that the archive has a report that Akin wrote.
func (c *Catalogue) ReportArrived(ctx context.Context, report *record.Report) error {
	var wasWithdrawn bool
	err := c.db.Update(ctx, func(tx *store.Tx) error {
		present, err := tx.Report(ctx, report.Archive, report.SOPInstanceUID)
		if err != nil {
			return err
		}
		wasWithdrawn = present.State == record.Withdrawn || present.State == record.Failed
		if wasWithdrawn {
			return nil
		}
		return tx.SetReportState(ctx, report.ID, record.Sent, "")
	})
	if errors.Is(err, record.ErrNotFound) {
		// Its patient has been forgotten meanwhile.
		return nil
	}
	if err != nil || !wasWithdrawn {
		return err
	}
	// It was stopped too late, and may have to be superseded.
	return c.takeNews(ctx, report, func(tx *store.Tx, _ *record.Instance) ([]int64, error) {
		return nil, tx.SetReportState(ctx, report.ID, record.Sent, "")
	})
}

// ReportLost records that the archive no longer holds a report that was sent.
func (c *Catalogue) ReportLost(ctx context.Context, report *record.Report) error {
	return c.takeNews(ctx, report, func(tx *store.Tx, i *record.Instance) ([]int64, error) {
		return nil, c.outbox.ReportLost(ctx, tx, report, i)
	})
}

// takeNews saves news of a report, and then lets its image follow. The function save is given that image, or nil, and
// returns the IDs of any others that must follow.
func (c *Catalogue) takeNews(
	ctx context.Context, report *record.Report, save func(*store.Tx, *record.Instance) ([]int64, error),
) error {
	var behind []int64
	err := c.db.Update(ctx, func(tx *store.Tx) error {
		i, err := findImage(ctx, tx.Queries, report.Archive, report.ImageUID)
		if err != nil {
			return err
		}
		behind, err = save(tx, i)
		if err != nil || i == nil {
			return err
		}
		behind = append(behind, i.ID)
		return tx.MarkBehind(ctx, i.ID)
	})
	if err != nil {
		return err
	}
	return c.catchUp(ctx, behind)
}

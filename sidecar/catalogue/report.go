package catalogue

import (
	"cmp"
	"context"
	"errors"
	"time"

	"example.com/akin/dicomio/sr"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/report"
	"example.com/akin/sidecar/store"
)

// occasion is the set of reports that a change may cause.
type occasion uint8

const (
	firstReport occasion = 1 << iota // for an image that has none
	rewriting                        // in place of one that says something else
	returning                        // the same again, as the image was deleted and its report may have been too
	merged                           // none in place of those that were sent, as the archive has moved them along with the study
	reassigned                       // in place of those not yet sent, as they name a patient or a study that the image has left
)

// reportTag puts the report of an image's tag in the outbox if one is due, and tells whether it did.
func (c *Catalogue) reportTag(ctx context.Context, tx *store.Tx, i *store.Instance, occasion occasion) (bool, error) {
	if err := c.checkModel(ctx, tx, i); err != nil || occasion == 0 {
		return false, err
	}
	tag := report.Tag{Hierarchy: c.Hierarchy, Model: i.Model()}
	if tag.Code, tag.Confidence = i.Tag(); i.Correction != nil {
		tag.Model, tag.Person = "", i.Correction.By
	}
	if c.Hold(i) == "" {
		return c.report(ctx, tx, i, tag, occasion)
	}
	// The new tag is held back, but an unsent report of the old one must not go out in its place.
	last, err := tx.LatestReport(ctx, i.Archive, i.SOPInstanceUID, tag.Topic())
	if errors.Is(err, store.ErrNotFound) || (err == nil && (occasion&rewriting == 0 || last.Statement == tag.Statement())) {
		return false, nil
	}
	return false, cmp.Or(err, tx.Withdraw(ctx, i.Archive, i.SOPInstanceUID))
}

// Report puts a person's finding about an image in the outbox, in place of the last
// on its topic, if the archive takes reports. Only with first does it start a topic.
// Ring ReportsDue after the commit.
func (c *Catalogue) Report(ctx context.Context, tx *store.Tx, i *store.Instance, finding report.Finding, first bool) error {
	if c.Undeliverable(i) != "" {
		return nil
	}
	occasion := rewriting
	if first {
		occasion |= firstReport
	}
	_, err := c.report(ctx, tx, i, finding, occasion)
	return err
}

// report adds a finding to the chain of reports on its topic, unless the last one says the same.
func (c *Catalogue) report(ctx context.Context, tx *store.Tx, i *store.Instance, finding report.Finding, occasion occasion) (bool, error) {
	var place report.Place
	last, err := tx.LatestReport(ctx, i.Archive, i.SOPInstanceUID, finding.Topic())
	switch {
	case errors.Is(err, store.ErrNotFound):
		if occasion&firstReport == 0 {
			return false, nil
		}
	case err != nil:
		return false, err
	case last.Statement == finding.Statement() && last.Patient == i.PatientKey() && last.StudyInstanceUID == i.StudyInstanceUID:
		if (occasion&returning == 0 && last.State != store.Withdrawn) || occasion&firstReport == 0 || !last.Kept {
			return false, nil
		}
		return true, tx.Resend(ctx, last.ID)
	case occasion&rewriting == 0:
		return false, nil
	default:
		place.After = last.SOPInstanceUID
		if place.Predecessor, err = supersede(ctx, tx, last); err != nil {
			return false, err
		}
	}
	if place.Number, err = tx.ReportsInSeries(ctx, i.Archive, report.SeriesUID(i.StudyInstanceUID)); err != nil {
		return false, err
	}
	place.Number++
	written, object, err := report.Write(i.Subject, finding, c.Config.Archives[i.Archive].ReportStyle, place)
	if err != nil {
		return false, err
	}
	entry := &store.Report{
		Archive: i.Archive, ImageUID: i.SOPInstanceUID, Patient: i.PatientKey(),
		Topic: finding.Topic(), Statement: finding.Statement(), Created: time.Now(),
		Instance: event.Instance{
			StudyInstanceUID: written.Study, SeriesInstanceUID: written.Series, SOPInstanceUID: written.Instance, SOPClassUID: written.Class,
		},
	}
	if place.Predecessor != nil {
		entry.PredecessorUID = place.Predecessor.Instance
	}
	return true, tx.Enqueue(ctx, entry, object)
}

// supersede returns the latest report of a chain that the archive has or will get, or nil.
func supersede(ctx context.Context, tx *store.Tx, last *store.Report) (*sr.Reference, error) {
	if last.State == store.Failed { // lest a retry send it after its successor
		if err := tx.WithdrawReport(ctx, last.ID); err != nil {
			return nil, err
		}
	}
	r, err := tx.LatestReport(ctx, last.Archive, last.ImageUID, last.Topic, store.Sent, store.Pending)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &sr.Reference{Study: r.StudyInstanceUID, Series: r.SeriesInstanceUID, Class: r.SOPClassUID, Instance: r.SOPInstanceUID}, nil
}

// WriteReports reports the selected images that were tagged in Akin only, and
// with rewrite also those whose report says something else than the present
// model does. Every hold applies as usual. It returns the number of new reports.
func (c *Catalogue) WriteReports(ctx context.Context, selection store.Selection, rewrite bool) (n int, err error) {
	occasion := firstReport
	if rewrite {
		occasion |= rewriting
	}
	err = c.Store.Pages(ctx, selection, func(page []*store.Instance) error {
		defer c.ReportsDue.Ring()
		for _, i := range page {
			if i.Kind != intake.Radiograph {
				continue
			}
			current, err := c.current(ctx, i)
			if err == nil && !current {
				_, err = c.Refresh(ctx, i)
			}
			if err == nil {
				err = c.Store.Update(ctx, func(tx *store.Tx) error {
					i, err := tx.InstanceByID(ctx, i.ID)
					if err != nil {
						return err
					}
					queued, err := c.reportTag(ctx, tx, i, occasion)
					if queued {
						n++
					}
					return err
				})
			}
			if err != nil && !errors.Is(err, store.ErrNotFound) {
				return err
			}
		}
		return nil
	})
	return n, err
}

package outbox

import (
	"context"
	"time"

	"example.com/akin/dicomio/sr"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/outbox/report"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Candidate is what a report about an image would say now. The outbox decides whether one is due.
type Candidate struct {
	Content report.Content
	// Held, Requested and Overrules are those of the [Situation]. The outbox adds its own holds.
	Held, Requested, Overrules bool
}

// Consider does what is [Due] for a candidate, within the transaction that changes its image.
// It tells whether a report now waits to be sent that did not before.
func (o *Outbox) Consider(ctx context.Context, tx *store.Tx, i *record.Instance, c Candidate) (bool, error) {
	topic := c.Content.Topic()
	last, err := latestReport(ctx, tx.Queries, i, topic)
	if err != nil {
		return false, err
	}

	switch Due(Situation{
		Statement: c.Content.Statement(),
		Patient:   i.PatientKey(),
		Study:     i.StudyInstanceUID,
		Held:      c.Held || o.Hold(i) != "",
		Requested: c.Requested,
		Overrules: c.Overrules,
		Last:      last,
	}) {
	case Write:
		tx.AfterCommit(o.Wake)
		return true, o.write(ctx, tx, i, c.Content, last)
	case Resend:
		tx.AfterCommit(o.Wake)
		return true, tx.ResendReport(ctx, last.ID)
	case Confirm:
		return false, tx.ConfirmReport(ctx, last.ID)
	case Withdraw:
		return false, tx.WithdrawTopic(ctx, i.Archive, i.SOPInstanceUID, topic)
	default:
		return false, nil
	}
}

// write adds a report to the chain that ends in last, which may be nil.
func (o *Outbox) write(
	ctx context.Context, tx *store.Tx, i *record.Instance, content report.Content, last *record.Report,
) error {
	place, err := placeAfter(ctx, tx, i, last)
	if err != nil {
		return err
	}
	written, object, err := report.Write(i.Subject, content, o.archives[i.Archive].ReportStyle, place)
	if err != nil {
		return err
	}

	entry := &record.Report{
		Archive: i.Archive,
		Instance: event.Instance{
			StudyInstanceUID:  written.Study,
			SeriesInstanceUID: written.Series,
			SOPInstanceUID:    written.Instance,
			SOPClassUID:       written.Class,
		},
		ImageUID:  i.SOPInstanceUID,
		Patient:   i.PatientKey(),
		Topic:     content.Topic(),
		Statement: content.Statement(),
		Created:   time.Now(),
	}
	if place.Predecessor != nil {
		entry.PredecessorUID = place.Predecessor.Instance
	}
	return tx.SaveReport(ctx, entry, object)
}

// placeAfter returns where a new report stands in its series and in its chain.
func placeAfter(ctx context.Context, tx *store.Tx, i *record.Instance, last *record.Report) (report.Place, error) {
	earlier, err := tx.ReportsInSeries(ctx, i.Archive, report.SeriesUID(i.StudyInstanceUID))
	place := report.Place{Number: earlier + 1}
	if err != nil || last == nil {
		return place, err
	}
	place.After = last.SOPInstanceUID

	if last.State == record.Failed {
		// An operator's retry could otherwise send it after its successor.
		if err := tx.WithdrawReport(ctx, last.ID); err != nil {
			return place, err
		}
	}

	// The new report names as its predecessor the last one that the archive has, or will get.
	predecessor, err := latestReport(ctx, tx.Queries, i, last.Topic, record.Sent, record.Pending)
	if predecessor != nil {
		place.Predecessor = &sr.Reference{
			Study:    predecessor.StudyInstanceUID,
			Series:   predecessor.SeriesInstanceUID,
			Class:    predecessor.SOPClassUID,
			Instance: predecessor.SOPInstanceUID,
		}
	}
	return place, err
}

package outbox

import (
	"context"
	"slices"

	"example.com/akin/sidecar/outbox/report"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Candidate is what a report about an image would say now on one topic. The outbox decides whether one is due.
type Candidate struct {
	Topic string
	// Content is nil if there is nothing to say.
	Content report.Content
	// Act is the last work of a person on the topic, or nil.
	Act *record.Act
	// Held, Requested and Overrules are those of the [Situation]. The outbox adds its own holds.
	Held, Requested, Overrules bool
}

// Consider does what is [Due] for every chain of reports about an image, within the transaction that changes it.
// The candidates must be all that is true of the image: a report on any other topic is withdrawn.
// It returns how many reports now wait to be sent that did not before.
func (o *Outbox) Consider(ctx context.Context, tx *store.Tx, i *record.Instance, candidates []Candidate) (int, error) {
	reports, err := tx.ReportsAbout(ctx, i.Archive, i.SOPInstanceUID)
	if err != nil {
		return 0, err
	}
	chains := chainsOfShownFrame(reports, i)
	w := &writer{Outbox: o, tx: tx, archive: i.Archive, imageUID: i.SOPInstanceUID, image: i}

	var considered []*chain
	for _, candidate := range candidates {
		own := findChain(chains, keyFor(i, candidate.Topic))
		considered = append(considered, own)
		candidate.Held = candidate.Held || o.Hold(i) != ""

		// A report follows its image to another patient or study.
		var leftBehind []*record.Report
		for _, c := range chains {
			if c != own && c.topic == own.topic && c.statesSomething() {
				candidate.Requested = true
				leftBehind = append(leftBehind, c.inArchive()...)
			}
		}
		if err := w.bringInLine(ctx, own, candidate, leftBehind); err != nil {
			return 0, err
		}
	}

	for _, c := range chains {
		if slices.Contains(considered, c) {
			continue
		}
		if err := w.bringInLine(ctx, c, Candidate{Topic: c.topic}, nil); err != nil {
			return 0, err
		}
	}
	return w.queued, nil
}

// WithdrawAll withdraws the reports about a UID under which the archive now holds something that Akin cannot describe.
func (o *Outbox) WithdrawAll(ctx context.Context, archive, imageUID string) error {
	// Nearly always there are none, and then there is no need to wait for a transaction.
	reports, err := o.db.ReportsAbout(ctx, archive, imageUID)
	if err != nil || len(reports) == 0 {
		return err
	}
	return o.db.Update(ctx, func(tx *store.Tx) error {
		reports, err := tx.ReportsAbout(ctx, archive, imageUID)
		if err != nil {
			return err
		}
		w := &writer{Outbox: o, tx: tx, archive: archive, imageUID: imageUID}
		for _, c := range chainsOf(reports) {
			if err := w.bringInLine(ctx, c, Candidate{Topic: c.topic}, nil); err != nil {
				return err
			}
		}
		return nil
	})
}

package outbox

import (
	"context"
	"slices"
	"time"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/outbox/report"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// writer carries out what is due for the reports about one image, within one transaction.
type writer struct {
	*Outbox
	tx                *store.Tx
	archive, imageUID string
	// image is nil if the catalogue has no image under the UID.
	image *record.Instance
	// queued counts the reports that it has made pending.
	queued int
}

// bringInLine does what is due for one chain. A new report also supersedes those that the image has left behind.
func (w *writer) bringInLine(ctx context.Context, c *chain, candidate Candidate, leftBehind []*record.Report) error {
	situation := Situation{
		Held:      candidate.Held,
		Requested: candidate.Requested,
		Overrules: candidate.Overrules,
		Current:   c.current(),
	}
	if candidate.Content != nil {
		situation.Statement = candidate.Content.Statement()
		situation.Pixels = w.image.Pixels
	}

	action := Due(situation)
	if action == Write {
		// If only unsent reports are untrue, those in the archive may say what is true once more.
		sent := situation
		sent.Current = c.inArchive()
		if slices.ContainsFunc(sent.Current, statesSomething) && Due(sent) == Keep {
			return w.stopUnsent(ctx, c, every)
		}
	}

	switch action {
	case Write:
		return w.supersede(ctx, c, candidate.Content, candidate.Act, leftBehind)
	case Withdraw:
		return w.withdraw(ctx, c, candidate.Act)
	case StopUnsent:
		return w.stopUnsent(ctx, c, addsNothing)
	case Resend:
		lacksBytes := func(r *record.Report) bool { return !r.HasBytes }
		if slices.ContainsFunc(situation.Current, lacksBytes) {
			return w.supersede(ctx, c, candidate.Content, candidate.Act, nil)
		}
		for _, r := range situation.Current {
			w.noteQueued()
			if err := w.tx.SetReportState(ctx, r.ID, record.Pending, ""); err != nil {
				return err
			}
		}
	}
	return w.confirm(ctx, situation)
}

// confirm notes that the current reports are true of their image as it is now.
func (w *writer) confirm(ctx context.Context, s Situation) error {
	for _, r := range s.Current {
		if isWithdrawal(r) || (r.Standing == record.ImageUnchanged && !s.isOfOtherContent(r)) {
			continue
		}
		if err := w.tx.ConfirmReport(ctx, r.ID, s.Pixels); err != nil {
			return err
		}
	}
	return nil
}

// stopUnsent withdraws the reports of a chain that have not been sent, and that a function picks.
func (w *writer) stopUnsent(ctx context.Context, c *chain, picks func(*record.Report) bool) error {
	for _, r := range c.reports {
		if r.State == record.Sent || r.State == record.Withdrawn || !picks(r) {
			continue
		}
		if err := w.tx.SetReportState(ctx, r.ID, record.Withdrawn, r.Error); err != nil {
			return err
		}
	}
	return nil
}

func every(*record.Report) bool { return true }

// withdraw ends a chain with a withdrawal, unless the archive has nothing of it to take back.
func (w *writer) withdraw(ctx context.Context, c *chain, act *record.Act) error {
	if len(slices.DeleteFunc(c.inArchive(), isWithdrawal)) == 0 {
		return w.stopUnsent(ctx, c, every)
	}
	withdrawal := report.Withdrawal{Of: c.topic}
	if act != nil && act.Withdrawn {
		withdrawal.By = act.By
	} else {
		act = nil
	}
	return w.supersede(ctx, c, withdrawal, act, nil)
}

// supersede adds a report to a chain. The unsent ones before it are no longer true, and so are never sent.
func (w *writer) supersede(
	ctx context.Context, c *chain, content report.Content, act *record.Act, leftBehind []*record.Report,
) error {
	if err := w.stopUnsent(ctx, c, every); err != nil {
		return err
	}
	configured := w.archives[w.archive]
	if configured == nil || !configured.WriteReports {
		// The sent reports keep their standing, and are superseded when they are next considered with reports on.
		return nil
	}
	subject, found, err := w.subjectOf(ctx, c)
	if err != nil || !found {
		return err
	}

	entry := &record.Report{
		Archive:   w.archive,
		ImageUID:  w.imageUID,
		Patient:   c.patient,
		Topic:     c.topic,
		Statement: content.Statement(),
		State:     record.Pending,
		Created:   time.Now(),
	}
	place, err := w.nextPlace(ctx, c)
	if err != nil {
		return err
	}
	for _, r := range append(c.inArchive(), leftBehind...) {
		entry.Predecessors = append(entry.Predecessors, r.SOPInstanceUID)
		place.Predecessors = append(place.Predecessors, sr.Reference{
			Study: r.StudyInstanceUID, Series: r.SeriesInstanceUID, Class: r.SOPClassUID, Instance: r.SOPInstanceUID,
		})
	}
	var basis report.Basis
	if w.hasImageOf(c) {
		basis = report.Basis{Pixels: w.image.Pixels, Act: act}
		entry.Pixels = basis.Pixels
	}

	written, object, err := report.Write(subject, content, configured.ReportStyle, place, basis)
	if err != nil {
		return err
	}
	entry.Instance = event.Instance{
		StudyInstanceUID:  written.Study,
		SeriesInstanceUID: written.Series,
		SOPInstanceUID:    written.Instance,
		SOPClassUID:       written.Class,
	}
	w.noteQueued()
	return w.tx.SaveReport(ctx, entry, object)
}

// nextPlace returns the place of a chain's next report, without its predecessors.
func (w *writer) nextPlace(ctx context.Context, c *chain) (report.Place, error) {
	place := report.Place{Number: len(c.reports) + 1}
	if len(c.reports) > 0 {
		place.After = c.reports[len(c.reports)-1].SOPInstanceUID
	}
	// A chain that was read back lacks the versions that were never sent, so its length may be too low a number.
	for _, r := range c.inArchive() {
		if !r.HasBytes {
			continue
		}
		earlier, err := w.readReport(ctx, r)
		if err != nil {
			return place, err
		}
		earlierPlace := report.PlaceOf(earlier)
		place.Number = max(place.Number, earlierPlace.Number+1)
		place.Image = earlierPlace.Image
	}
	if w.hasImageOf(c) {
		place.Image = report.NameOf(w.image)
	}
	return place, nil
}

func (w *writer) readReport(ctx context.Context, r *record.Report) (dicomio.Dataset, error) {
	object, err := w.tx.ReportObject(ctx, r.ID)
	if err != nil {
		return dicomio.Dataset{}, err
	}
	parsed, err := dicomio.Parse(object)
	if err != nil {
		return dicomio.Dataset{}, err
	}
	return parsed.Dataset, nil
}

func (w *writer) hasImageOf(c *chain) bool {
	return w.image != nil && c.chainKey == keyFor(w.image, c.topic)
}

// subjectOf returns the patient, study and image that a new report in a chain names. Where the image can no longer
// tell, they are taken from an earlier report, so that a withdrawal is filed beside it.
func (w *writer) subjectOf(ctx context.Context, c *chain) (subject dicomio.Dataset, found bool, err error) {
	if w.hasImageOf(c) && w.image.Subject != nil {
		parsed, err := dicomio.Parse(w.image.Subject)
		if err != nil {
			return subject, false, err
		}
		return parsed.Dataset, true, nil
	}
	for _, r := range c.inArchive() {
		if !r.HasBytes {
			continue
		}
		earlier, err := w.readReport(ctx, r)
		if err != nil {
			return subject, false, err
		}
		return sr.SubjectOfDocument(earlier), true, nil
	}
	return subject, false, nil
}

func (w *writer) noteQueued() {
	w.queued++
	w.tx.AfterCommit(w.Wake)
}

package ingest

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/outbox/report"
	"example.com/akin/sidecar/record"
)

// A report that was written as its image arrived rests on a fetch that is good for a while. Any other needs a new one.
const (
	writtenOnArrival = 5 * time.Second
	fetchGoodFor     = time.Minute
)

// ReportChecker keeps what Akin knows of its reports in line with what one archive holds. It is an [outbox.Checker].
type ReportChecker struct{ indexer *indexer }

// CheckBeforeSending makes sure that a report is still true, and still needed. If not, it is no longer pending.
func (c *ReportChecker) CheckBeforeSending(ctx context.Context, r *record.Report) error {
	x := c.indexer
	if err := x.checkImageOf(ctx, r); err != nil {
		return err
	}
	if err := x.checkReportsBeside(ctx, r); err != nil {
		return err
	}

	i, err := x.parts.Catalogue.Get(ctx, x.name, r.ImageUID)
	if err == nil {
		_, err = x.parts.Catalogue.Report(ctx, i, catalogue.Request{})
	}
	if err != nil && !errors.Is(err, record.ErrNotFound) {
		return err
	}
	return x.parts.Outbox.DropIfUnfounded(ctx, r)
}

// ReportArrived records that the archive has taken a report.
func (c *ReportChecker) ReportArrived(ctx context.Context, r *record.Report) error {
	return c.indexer.parts.Catalogue.ReportArrived(ctx, r)
}

// checkImageOf brings the image that a report is about in line with the archive.
func (x *indexer) checkImageOf(ctx context.Context, r *record.Report) error {
	i, err := x.parts.Catalogue.Get(ctx, x.name, r.ImageUID)
	if errors.Is(err, record.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}

	// A task of this kind asks only whether the image is there. The other kind fetches it.
	task := record.Task{Event: event.Deleted, Instance: i.Instance}
	if r.Created.Sub(i.IndexedAt) > writtenOnArrival || r.ByPerson() || time.Since(i.IndexedAt) > fetchGoodFor {
		task.Event = event.Stored
	}
	err = x.do(ctx, task)
	_, skipped := errors.AsType[intake.Skip](err)
	_, blocked := errors.AsType[record.Blocked](err)
	if skipped || blocked {
		// The image has been taken out of the catalogue, with its unsent reports.
		return nil
	}
	return err
}

// checkReportsBeside compares the reports that the archive holds in a report's study with those that Akin knows of.
func (x *indexer) checkReportsBeside(ctx context.Context, r *record.Report) error {
	var listed []event.Instance
	err := x.link.Request(ctx, func() (err error) {
		listed, err = x.link.Archive.ReportsIn(ctx, r.StudyInstanceUID)
		return err
	})
	if err != nil {
		return err
	}
	for _, instance := range listed {
		if err := x.checkListedReport(ctx, instance, r); err != nil {
			return err
		}
	}

	known, err := x.parts.Store.ReportsAbout(ctx, x.name, r.ImageUID)
	if err != nil {
		return err
	}
	for _, other := range known {
		isListed := slices.ContainsFunc(
			listed,
			func(i event.Instance) bool { return i.SOPInstanceUID == other.SOPInstanceUID },
		)
		if isListed || other.State != record.Sent || other.StudyInstanceUID != r.StudyInstanceUID {
			continue
		}
		if err := x.checkSentReport(ctx, other); err != nil {
			return err
		}
	}
	return nil
}

// checkListedReport takes up an SR in the study of a report that is about to be sent, if it is news to Akin.
func (x *indexer) checkListedReport(ctx context.Context, listed event.Instance, toSend *record.Report) error {
	if listed.SOPClassUID != "" && !report.HasClass(listed.SOPClassUID) {
		return nil
	}
	known, err := x.parts.Store.Report(ctx, x.name, listed.SOPInstanceUID)
	switch {
	case errors.Is(err, record.ErrNotFound):
		return x.readBackFromArchive(ctx, listed)
	case err != nil:
		return err
	case known.State != record.Sent:
		return x.markSentIfSame(ctx, known, listed)
	case known.ImageUID == toSend.ImageUID && (known.Patient != toSend.Patient || toSend.Statement == record.Withdrawal):
		// The archive may have merged two patients, and moved the report with the study.
		return x.readBackFromArchive(ctx, listed)
	}
	return nil
}

// checkSentReport asks whether the archive still holds a report.
func (x *indexer) checkSentReport(ctx context.Context, r *record.Report) error {
	held, err := x.holds(ctx, r.Instance)
	if held || err != nil {
		return err
	}
	return x.parts.Catalogue.ReportLost(ctx, r)
}

// ownReportStored handles the event of a report that Akin knows. Mostly that only repeats what the outbox has seen.
func (x *indexer) ownReportStored(ctx context.Context, r *record.Report) error {
	if r.State == record.Sent || r.State == record.Pending {
		return nil
	}
	held, err := x.holds(ctx, r.Instance)
	if !held {
		return err
	}
	return x.markSentIfSame(ctx, r, r.Instance)
}

// markSentIfSame records a report as sent if the archive's object with its UID has the same content.
func (x *indexer) markSentIfSame(ctx context.Context, r *record.Report, held event.Instance) error {
	if r.HasBytes {
		written, err := x.parts.Store.ReportObject(ctx, r.ID)
		if err != nil {
			return err
		}
		archived, err := x.fetchFromArchive(ctx, held)
		if errors.Is(err, archive.ErrAbsent) {
			return nil
		}
		if err != nil || !intake.SameDocument(written, archived) {
			return err
		}
	}
	return x.parts.Catalogue.ReportArrived(ctx, r)
}

// readBackFromArchive fetches an SR, and takes it up if it is one of Akin's. It passes over any other.
func (x *indexer) readBackFromArchive(ctx context.Context, instance event.Instance) error {
	data, err := x.fetchFromArchive(ctx, instance)
	if errors.Is(err, archive.ErrAbsent) {
		return nil
	}
	if err != nil {
		return err
	}
	defer intake.ReserveInflation(data)()
	object, unreadable := dicomio.Parse(data)
	if unreadable != nil {
		return nil
	}
	found := x.readReport(object, data)
	if found == nil {
		return nil
	}

	err = x.takeUpReport(ctx, found)
	if _, blocked := errors.AsType[record.Blocked](err); blocked || errors.Is(err, catalogue.ErrImageUnknown) {
		return nil
	}
	return err
}

// readReport returns what one of Akin's own reports says, or nil for any other object.
func (x *indexer) readReport(object *dicomio.Object, data []byte) *record.FoundReport {
	found := report.Read(object.Dataset, func() *cervigram.Marking {
		drawings, err := intake.Drawings(object, func(string) bool { return true })
		if err != nil {
			return nil
		}
		return drawings[0].Marking
	})
	if found == nil {
		return nil
	}
	named := x.identify(x.name, object)
	found.Archive = x.name
	found.Instance = named.Instance
	found.Patient = named.PatientKey()
	found.Object = data
	return found
}

func (x *indexer) takeUpReport(ctx context.Context, found *record.FoundReport) error {
	if err := x.parts.Catalogue.ReportFound(ctx, found); err != nil {
		return err
	}
	// An earlier version took it for another program's drawing, or skipped it.
	origin := catalogue.Origin{Archive: x.name}
	if err := x.parts.Drawings.SetDrawings(ctx, origin, found.SOPInstanceUID, nil); err != nil {
		return err
	}
	return x.parts.Store.ClearRefusal(ctx, x.name, found.SOPInstanceUID)
}

// unknownReportStored takes up a report of Akin's that an event or a listing has told of.
func (x *indexer) unknownReportStored(ctx context.Context, found *record.FoundReport) error {
	err := x.takeUpReport(ctx, found)
	if errors.Is(err, catalogue.ErrImageUnknown) {
		// No refusal is recorded, so the next listing offers it again.
		return nil
	}
	return err
}

// checkSentReports asks the archive about every report that it is taken to hold.
func (p *presenceCheck) checkSentReports(ctx context.Context) error {
	var after int64
	for {
		reports, err := p.parts.Store.SentReports(ctx, p.name, after)
		if err != nil || len(reports) == 0 {
			return err
		}
		for _, r := range reports {
			after = r.ID
			held, err := p.holdsAtPace(ctx, r.Instance)
			if !held && err == nil {
				err = p.parts.Catalogue.ReportLost(ctx, r)
			}
			// If the archive fails to answer for one, the next reconciliation asks again.
			if _, archivesFault := errors.AsType[archive.ObjectError](err); err != nil && !archivesFault {
				return err
			}
		}
	}
}

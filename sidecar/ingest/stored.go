package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.com/akin/dicomio"
	"example.com/akin/plugin/event"
	"example.com/akin/plugin/orthanc"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/internal/metrics"
	"example.com/akin/sidecar/record"
)

// index fetches an instance that is said to be stored, and hands it to the catalogue.
func (x *indexer) index(ctx context.Context, task record.Task) error {
	uid := task.SOPInstanceUID
	ownReport, err := x.parts.Store.Report(ctx, x.name, uid)
	if err == nil {
		return x.ownReportStored(ctx, ownReport)
	}
	if !errors.Is(err, record.ErrNotFound) {
		return err
	}
	if err := x.screen(task.SOPClassUID); err != nil && !task.ReplacesPushed {
		return unusableError{err}
	}

	originals, err := x.originalsFor(ctx, task)
	if err != nil {
		return err
	}
	defer originals.handOver(ctx)

	data, pushed, err := x.fetch(ctx, task, originals.all)
	if errors.Is(err, archive.ErrAbsent) {
		// The error stands even after the removal, as an event can come before its object can be fetched.
		return cmp.Or(x.removeIfGone(ctx, uid), err)
	}
	if err != nil {
		return err
	}

	// A backfill with reports is live too, but its workers must not wait for one another.
	if task.Live && !task.Heard.IsZero() {
		defer x.parts.Priority.BeginLive()()
	}
	defer x.parts.Priority.AcquireCore()()
	decoded, decodeErr := x.decode(ctx, data, task.Instance)

	// The blocklist counts even for an object that could not be decoded.
	err = x.checkBlocklist(ctx, task, decoded.PatientKey())
	_, blocked := errors.AsType[record.Blocked](err)
	_, skipped := errors.AsType[intake.Skip](decodeErr)
	switch {
	case blocked:
		// An image that Akin has may since have been given to a forgotten patient.
		return cmp.Or(x.removeReplaced(ctx, uid, errors.Is(err, record.ErrForgotten)), err)
	case err != nil:
		return err
	case decoded.text != nil:
		return x.admitText(ctx, task, &decoded, decodeErr)
	case skipped:
		// The object may have replaced one that was for Akin.
		return cmp.Or(x.removeReplaced(ctx, uid, true), error(unusableError{decodeErr}))
	case decodeErr != nil && task.ReplacesPushed:
		// The pushed image must not go on standing for the archive's.
		return cmp.Or(x.removeReplaced(ctx, uid, true), error(unusableError{decodeErr}))
	case decodeErr != nil:
		return unusableError{decodeErr}
	case decoded.report != nil && pushed:
		// What was only pushed is not in the patient's record, and may not speak for anyone.
		return x.readBackFromArchive(ctx, decoded.Instance)
	case decoded.report != nil:
		return x.unknownReportStored(ctx, decoded.report)
	case decoded.rejection != nil && pushed:
		// A note counts only once the archive holds it, and the handover has it indexed then.
		return nil
	case decoded.rejection != nil:
		return x.reject(ctx, task, decoded)
	}

	if decoded.Draws {
		// The object may have replaced one that had text.
		if err := x.removeText(ctx, x.name, uid); err != nil {
			return err
		}
	}
	origin := x.originOf(task, decoded.Image)
	origin.AlsoSave = originals.makeDueIn
	if !pushed {
		origin.Replayed, err = x.isReplayed(ctx, task)
		if err != nil {
			return err
		}
	}
	mayBeRouted := len(x.parts.Config.Routes) > 0 && !origin.Listed && decoded.Image != nil
	if mayBeRouted {
		x.arrivals.put(x.name, data, &decoded.Content)
	}
	_, _, err = x.admit(ctx, &decoded.Content, origin)
	return err
}

// removeReplaced removes what the catalogue has under a UID. If the archive has other content there now, the reports
// about the UID are no longer true.
func (x *indexer) removeReplaced(ctx context.Context, uid string, otherContent bool) error {
	if err := x.remove(ctx, x.name, uid); err != nil || !otherContent {
		return err
	}
	return x.parts.Outbox.WithdrawAll(ctx, x.name, uid)
}

func (x *indexer) originOf(task record.Task, img *record.Image) catalogue.Origin {
	origin := catalogue.Origin{Archive: x.name, ArchiveID: task.ArchiveID, Live: task.Live, Listed: task.Heard.IsZero()}
	origin.Charset = x.link.Config.Charset
	if img != nil {
		// Orthanc's plugin tells of a deletion by this ID alone, however Akin heard of the image.
		origin.LikelyID = orthanc.InstanceID(
			img.Patient.ID,
			img.StudyInstanceUID,
			img.SeriesInstanceUID,
			img.SOPInstanceUID,
		)
	}
	return origin
}

// archiveObject is the content of an archive's object. Only an archive can send a rejection note.
type archiveObject struct {
	Content
	rejection *intake.Rejection
	// evidence has the instances that a rejection note names.
	evidence []event.Instance
	// report is set for a report of Akin's own.
	report *record.FoundReport
	// text is set for a radiologist's report.
	text *record.ReportText
}

// undecodableError is the failure to decode an object whose header could be read.
type undecodableError struct {
	error
	details *record.ObjectDetails
}

func (u undecodableError) Unwrap() error { return u.error }

// decode turns even a panic in a decoder into an error, so that one object cannot stop the queue for good.
func (x *indexer) decode(
	ctx context.Context, data []byte, askedFor event.Instance,
) (decoded archiveObject, err error) {
	x.decoders <- struct{}{}
	defer func() { <-x.decoders }()
	defer intake.ReserveInflation(data)()
	defer metrics.Decode.Time()()
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in Akin's decoder: %v", fault)
		}
	}()

	object, err := dicomio.Parse(data)
	if err != nil {
		return decoded, err
	}
	named := x.identify(x.name, object)
	named.Instance = intake.NameInArchive(object.Dataset, askedFor)
	if named.SOPInstanceUID != askedFor.SOPInstanceUID {
		return decoded, errors.New("the archive answered with an object that has another SOP Instance UID")
	}
	decoded.Content = *named

	if named.SOPClassUID == intake.KeyObjectSelection {
		decoded.rejection = new(intake.ReadRejection(object.Dataset))
		if len(decoded.rejection.UIDs) > 0 {
			decoded.evidence = intake.Evidence(object.Dataset)
		}
		return decoded, nil
	}
	decoded.report = x.readReport(object, data)
	if decoded.report != nil {
		return decoded, nil
	}
	// Akin's own reports declare their character set truly, so the archive's applies only from here on.
	object, err = x.parts.Config.WithCharsetOf(x.name, object)
	if err != nil {
		return decoded, err
	}
	decoded.Patient = x.identify(x.name, object).Patient
	decoded.text = x.readText(object, &decoded.Content)
	decodeImage := func() (*record.Image, error) { return x.parts.Config.Intake.FromObject(object) }
	err = x.read(ctx, x.name, &decoded.Content, object, decodeImage)
	if decoded.Image != nil {
		decoded.Image.Instance = named.Instance
	}
	if err != nil && !intake.IsSkip(err) {
		details := intake.Details(object.Dataset)
		details.Instance = decoded.Instance
		details.Patient = decoded.Patient
		return decoded, undecodableError{error: err, details: details}
	}
	return decoded, err
}

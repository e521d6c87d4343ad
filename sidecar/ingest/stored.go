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
	ownReport, err := x.parts.Store.IsReport(ctx, uid)
	if ownReport || err != nil {
		return err
	}
	if err := x.screen(task.SOPClassUID); err != nil {
		return unusableError{err}
	}

	data, err := x.fetch(ctx, task.Instance)
	if errors.Is(err, archive.ErrAbsent) {
		// The error stands even after the removal, as an event can come before its object can be fetched.
		return cmp.Or(x.removeIfGone(ctx, uid), err)
	}
	if err != nil {
		return err
	}

	if task.Live {
		defer x.parts.Priority.BeginLive()()
	}
	defer x.parts.Priority.AcquireCore()()
	decoded, decodeErr := x.decode(ctx, data, uid)

	// The blocklist counts even for an object that could not be decoded.
	err = x.checkBlocklist(ctx, task, decoded.PatientKey())
	_, blocked := errors.AsType[record.Blocked](err)
	_, skipped := errors.AsType[intake.Skip](decodeErr)
	switch {
	case blocked:
		// An image that Akin has may since have been given to a forgotten patient.
		return cmp.Or(x.remove(ctx, x.name, uid), err)
	case err != nil:
		return err
	case skipped:
		// The object may have replaced one that was for Akin.
		return cmp.Or(x.remove(ctx, x.name, uid), error(unusableError{decodeErr}))
	case decodeErr != nil:
		return unusableError{decodeErr}
	case decoded.rejection != nil:
		return x.reject(ctx, task, *decoded.rejection)
	}

	_, _, err = x.admit(ctx, &decoded.Content, x.originOf(task, decoded.Image))
	return err
}

func (x *indexer) originOf(task record.Task, img *record.Image) catalogue.Origin {
	origin := catalogue.Origin{Archive: x.name, ArchiveID: task.ArchiveID, Live: task.Live}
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

// fetch takes an instance from the spool, or else from the archive.
func (x *indexer) fetch(ctx context.Context, instance event.Instance) (data []byte, err error) {
	err = x.link.Request(ctx, func() (err error) {
		defer metrics.Fetch.Time()()
		data, err = x.parts.Spool.Fetch(ctx, x.name, instance.SOPInstanceUID)
		if errors.Is(err, record.ErrNotFound) {
			data, err = x.link.Archive.Fetch(ctx, instance)
			return err
		}
		if err != nil {
			return archive.LocalError(err)
		}
		// The pushed object has now served its own event, or this later event hints that the archive has it. Either
		// way it is time to ask the archive. If this write fails, that only happens later.
		if x.parts.Store.MakeOriginalDue(ctx, x.name, instance.SOPInstanceUID) == nil {
			x.originalsDue.Raise()
		}
		return nil
	})
	return data, err
}

// archiveObject is the content of an archive's object. Only an archive can send a rejection note.
type archiveObject struct {
	Content
	rejection *intake.Rejection
}

// decode turns even a panic in a decoder into an error, so that one object cannot stop the queue for good.
func (x *indexer) decode(ctx context.Context, data []byte, uid string) (decoded archiveObject, err error) {
	x.decoders <- struct{}{}
	defer func() { <-x.decoders }()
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
	if named.SOPInstanceUID != uid {
		return decoded, errors.New("the archive answered with an object that has another SOP Instance UID")
	}
	decoded.Content = *named

	if named.SOPClassUID == intake.KeyObjectSelection {
		decoded.rejection = new(intake.ReadRejection(object.Dataset))
		return decoded, nil
	}
	decodeImage := func() (*record.Image, error) { return x.parts.Config.Cervigrams.FromObject(object) }
	err = x.read(ctx, x.name, &decoded.Content, object, decodeImage)
	return decoded, err
}

package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr/graphic"
	"example.com/akin/plugin/event"
	"example.com/akin/plugin/orthanc"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/colposcopy"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/metrics"
	"example.com/akin/sidecar/search"
	"example.com/akin/sidecar/store"
)

// badObject is a failure that fetching the same bytes again cannot mend.
type badObject struct{ error }

func (b badObject) Unwrap() error { return b.error }

// attempt does a piece of work for the nth time. It returns nil once the work
// is done or its refusal is recorded, and otherwise wants to be called again.
func (l *Lane) attempt(ctx context.Context, work store.Work, n int) error {
	err := l.do(ctx, work)
	_, bad := errors.AsType[badObject](err)
	_, barred := errors.AsType[catalogue.Barred](err)
	fault, remote := errors.AsType[archiveFault](err)
	if (err == nil && work.Kind == event.Deleted) || (errors.Is(err, archive.ErrAbsent) && n == archive.Forever) {
		return l.clearFailure(ctx, cmp.Or(work.SOPInstanceUID, work.ArchiveID)) // there is nothing left to fail
	}
	if bad || barred || (remote && fault.exhausted(n)) {
		return l.refuse(ctx, cmp.Or(work.SOPInstanceUID, work.ArchiveID), &work, err)
	}
	return err
}

func (l *Lane) do(ctx context.Context, work store.Work) error {
	if work.SOPInstanceUID == "" {
		l.inFlight.Lock() // the image may be between its fetch and its commit
		known, err := l.catalogue.Store.Instances(ctx, store.Selection{Filter: l.filter(), ArchiveID: work.ArchiveID}, 1)
		l.inFlight.Unlock()
		if err != nil {
			return err
		}
		if len(known) == 0 {
			return l.eraseIfGone(ctx, store.DrawingSelection{ArchiveID: work.ArchiveID})
		}
		work.SOPInstanceUID = known[0].SOPInstanceUID
	}
	l.inFlight.RLock()
	defer l.inFlight.RUnlock()
	// From asking the archive to saving its answer, or a slow fetch could bring a deleted image back.
	ctx, unlock, err := l.lock(ctx, work.SOPInstanceUID)
	if err != nil {
		return err
	}
	defer unlock()
	if work.Kind == event.Deleted {
		return l.removeIfGone(ctx, work.SOPInstanceUID)
	}
	return l.index(ctx, work)
}

func (l *Lane) filter() search.Filter { return search.Filter{Archives: []string{l.cfg.Name}} }

func (l *Lane) routing() intake.Routing { return l.catalogue.Config.Cervigrams }

func (p *Pipeline) clinic() colposcopy.Clinic { return colposcopy.Clinic{Catalogue: p.catalogue} }

// refuse records why something was not indexed.
func (l *Lane) refuse(ctx context.Context, subject string, work *store.Work, cause error) error {
	_, skipped := errors.AsType[intake.Skip](cause)
	_, barred := errors.AsType[catalogue.Barred](cause)
	outcome := store.Skipped
	switch {
	case !skipped && !barred:
		outcome = store.Broken
		l.log.Warn("given up; see `akin failures list`", "subject", subject, "error", cause)
	case l.routing().Screen(work.SOPClassUID) != nil:
		outcome = store.Screened
	}
	return l.catalogue.Store.Refuse(ctx, store.Refusal{Archive: l.cfg.Name, Subject: subject, Outcome: outcome, Cause: cause.Error(), Work: work})
}

// failure returns the dead letter with a subject, or nil.
func (l *Lane) failure(ctx context.Context, subject string) (*store.Refusal, error) {
	found, err := l.catalogue.Store.Refusals(ctx, store.RefusalSelection{Archives: []string{l.cfg.Name}, Subject: subject, Outcomes: []store.Outcome{store.Broken}}, 1)
	return append(found, nil)[0], err
}

func (l *Lane) clearFailure(ctx context.Context, subject string) error {
	if failure, err := l.failure(ctx, subject); failure == nil {
		return err
	}
	return l.catalogue.Store.ClearRefusal(ctx, l.cfg.Name, subject)
}

// index brings the catalogue in line with what the archive holds of an instance now.
func (l *Lane) index(ctx context.Context, work store.Work) error {
	if own, err := l.catalogue.Store.IsReport(ctx, work.SOPInstanceUID); own || err != nil {
		return err
	}
	if err := l.routing().Screen(work.SOPClassUID); err != nil {
		return badObject{err}
	}
	var data []byte
	err := l.ask(ctx, func() (err error) {
		defer metrics.Fetch.Time()()
		data, err = l.archive.Fetch(ctx, work.Instance)
		return err
	})
	if errors.Is(err, archive.ErrAbsent) {
		return cmp.Or(l.removeIfGone(ctx, work.SOPInstanceUID), err)
	}
	if err != nil {
		return err
	}

	if work.Live {
		l.live.Add(1)
		defer l.live.Add(-1)
	}
	defer l.catalogue.Precedence.Yield()()
	found, err := l.decode(ctx, data, work.SOPInstanceUID)
	if barred := catalogue.CheckBars(ctx, l.catalogue.Store.Queries, l.cfg.Name, work.SOPInstanceUID, found.patient); barred != nil {
		if _, sure := errors.AsType[catalogue.Barred](barred); sure { // it may have been given to a forgotten patient
			return cmp.Or(l.drop(ctx, work.SOPInstanceUID), barred)
		}
		return barred
	}
	if _, skipped := errors.AsType[intake.Skip](err); skipped { // it may have replaced something that was for Akin
		return cmp.Or(l.drop(ctx, work.SOPInstanceUID), error(badObject{err}))
	}
	if err != nil {
		return badObject{err}
	}
	origin := catalogue.Origin{Archive: l.cfg.Name, ArchiveID: work.ArchiveID, Live: work.Live}
	switch img := found.image; {
	case img != nil:
		// Orthanc's plugin tells of a deletion by this ID alone, however Akin heard of the image.
		origin.LikelyID = orthanc.InstanceID(img.PatientID, img.StudyInstanceUID, img.SeriesInstanceUID, img.SOPInstanceUID)
		_, _, err = l.clinic().Add(ctx, img, origin)
		return err
	case found.drawings != nil:
		return l.clinic().Draw(ctx, found.drawings, origin)
	}
	return l.reject(ctx, found.rejected)
}

// content is what an object has for Akin: an image, what it marks on images, or the instances that it rejects.
type content struct {
	patient  string
	image    *intake.Image
	drawings []*intake.Drawing
	rejected []string
}

// decode turns even a fault in a decoder into an error, so that one object cannot stop the queue for good.
func (l *Lane) decode(ctx context.Context, data []byte, uid string) (found content, err error) {
	l.decoding <- struct{}{}
	defer metrics.Decode.Time()()
	defer func() {
		<-l.decoding
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in Akin's decoder: %v", fault)
		}
	}()
	object, err := dicomio.Parse(data)
	if err != nil {
		return found, err
	}
	name := intake.Name(object.Dataset)
	if name.SOPInstanceUID != uid {
		return found, errors.New("the archive answered with an object that has another SOP Instance UID")
	}
	switch found.patient = l.catalogue.PatientOf(object.Dataset, l.cfg.Name); {
	case name.SOPClassUID == intake.KeyObjectSelection:
		found.rejected = intake.Rejected(object.Dataset)
	case graphic.Reads(name.SOPClassUID):
		found.drawings, err = l.clinic().Drawings(ctx, l.cfg.Name, object)
	default:
		found.image, err = l.routing().FromObject(object)
	}
	return found, err
}

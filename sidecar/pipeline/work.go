package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr/graphic"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/colposcopy"
	"example.com/akin/sidecar/intake"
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
	fault, remote := errors.AsType[archiveFault](err)
	if bad || (remote && fault.exhausted(n)) {
		return l.refuse(ctx, cmp.Or(work.SOPInstanceUID, work.ArchiveID), &work, err)
	}
	return err
}

func (l *Lane) do(ctx context.Context, work store.Work) error {
	if work.SOPInstanceUID == "" {
		known, err := l.catalogue.Store.Instances(ctx, store.Selection{Filter: l.filter(), ArchiveID: work.ArchiveID}, 1)
		if err != nil {
			return err
		}
		if len(known) == 0 {
			return l.eraseIfGone(ctx, store.DrawingSelection{ArchiveID: work.ArchiveID})
		}
		work.SOPInstanceUID = known[0].SOPInstanceUID
	}
	// From asking the archive to saving its answer, or a slow fetch could bring a deleted image back.
	defer l.instances.Lock(work.SOPInstanceUID)()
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
	outcome := store.Broken
	if _, skipped := errors.AsType[intake.Skip](cause); !skipped {
		l.log.Warn("given up; see `akin failures list`", "subject", subject, "error", cause)
	} else if outcome = store.Skipped; l.routing().Screen(work.SOPClassUID) != nil || errors.Is(cause, intake.ErrMarksNothing) {
		outcome = store.Screened
	}
	return l.catalogue.Store.Refuse(ctx, store.Refusal{Archive: l.cfg.Name, Subject: subject, Outcome: outcome, Cause: cause.Error(), Work: work})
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
	img, drawings, err := l.decode(ctx, data, work.SOPInstanceUID)
	if _, skipped := errors.AsType[intake.Skip](err); skipped { // it may have replaced something that was for Akin
		return cmp.Or(l.catalogue.Remove(ctx, l.cfg.Name, work.SOPInstanceUID),
			l.clinic().Erase(ctx, l.cfg.Name, work.SOPInstanceUID), error(badObject{err}))
	}
	if err != nil {
		return badObject{err}
	}
	origin := catalogue.Origin{Archive: l.cfg.Name, ArchiveID: work.ArchiveID, Live: work.Live}
	if img == nil {
		return l.clinic().Draw(ctx, drawings, origin)
	}
	_, _, err = l.clinic().Add(ctx, img, origin)
	return err
}

// decode returns an image, or else what the object marks on images. It turns even
// a fault in a decoder into an error, so that one object cannot stop the queue for good.
func (l *Lane) decode(ctx context.Context, data []byte, uid string) (img *intake.Image, drawings []*intake.Drawing, err error) {
	l.decoding <- struct{}{}
	defer func() {
		<-l.decoding
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in Akin's decoder: %v", fault)
		}
	}()
	object, err := dicomio.Parse(data)
	if err != nil {
		return nil, nil, err
	}
	name := intake.Name(object.Dataset)
	if graphic.Reads(name.SOPClassUID) {
		drawings, err = l.clinic().Drawings(ctx, l.cfg.Name, object)
	} else {
		img, err = l.routing().FromObject(object)
	}
	if err == nil && name.SOPInstanceUID != uid {
		err = errors.New("the archive answered with an object that has another SOP Instance UID")
	}
	return img, drawings, err
}

// removeIfGone removes an instance from the catalogue if the archive says that it has it no more.
func (l *Lane) removeIfGone(ctx context.Context, uid string) error {
	known, err := l.catalogue.Store.Instance(ctx, l.cfg.Name, uid)
	if errors.Is(err, store.ErrNotFound) {
		return l.eraseIfGone(ctx, store.DrawingSelection{ObjectUID: uid})
	}
	if err != nil {
		return err
	}
	if held, err := l.stillHeld(ctx, known.Instance); held || err != nil {
		return err
	}
	return l.catalogue.Remove(ctx, l.cfg.Name, uid)
}

// eraseIfGone does the same for the markings of a report, presentation state or segmentation.
func (l *Lane) eraseIfGone(ctx context.Context, which store.DrawingSelection) error {
	if which == (store.DrawingSelection{}) {
		return nil
	}
	which.Archive = l.cfg.Name
	drawings, err := l.catalogue.Store.Drawings(ctx, which)
	if len(drawings) == 0 {
		return err
	}
	if held, err := l.stillHeld(ctx, drawings[0].Object); held || err != nil {
		return err
	}
	return l.clinic().Erase(ctx, l.cfg.Name, drawings[0].Object.SOPInstanceUID)
}

func (l *Lane) stillHeld(ctx context.Context, instance event.Instance) (held bool, err error) {
	err = l.ask(ctx, func() (err error) {
		held, err = l.archive.Holds(ctx, instance)
		return err
	})
	return held, err
}

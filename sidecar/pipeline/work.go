package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/catalogue"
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
		if len(known) == 0 {
			return err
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

// refuse records why something was not indexed.
func (l *Lane) refuse(ctx context.Context, subject string, work *store.Work, cause error) error {
	outcome := store.Broken
	if _, skipped := errors.AsType[intake.Skip](cause); !skipped {
		l.log.Warn("given up; see `akin failures list`", "subject", subject, "error", cause)
	} else if outcome = store.Skipped; intake.Screen(work.SOPClassUID) != nil {
		outcome = store.Screened
	}
	return l.catalogue.Store.Refuse(ctx, store.Refusal{Archive: l.cfg.Name, Subject: subject, Outcome: outcome, Cause: cause.Error(), Work: work})
}

// index brings the catalogue in line with what the archive holds of an instance now.
func (l *Lane) index(ctx context.Context, work store.Work) error {
	if own, err := l.catalogue.Store.IsReport(ctx, work.SOPInstanceUID); own || err != nil {
		return err
	}
	if err := intake.Screen(work.SOPClassUID); err != nil {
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
	img, err := l.decode(data)
	if _, skipped := errors.AsType[intake.Skip](err); skipped { // it may have replaced a radiograph
		return cmp.Or(l.catalogue.Remove(ctx, l.cfg.Name, work.SOPInstanceUID), error(badObject{err}))
	}
	if err != nil {
		return badObject{err}
	}
	if img.SOPInstanceUID != work.SOPInstanceUID {
		return badObject{errors.New("the archive answered with an object that has another SOP Instance UID")}
	}
	_, _, err = l.catalogue.Add(ctx, img, catalogue.Origin{Archive: l.cfg.Name, ArchiveID: work.ArchiveID, Live: work.Live})
	return err
}

// decode turns even a fault in a decoder into an error, so that one object cannot stop the queue for good.
func (l *Lane) decode(data []byte) (img *intake.Image, err error) {
	l.decoding <- struct{}{}
	defer func() {
		<-l.decoding
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in Akin's decoder: %v", fault)
		}
	}()
	return intake.Routing{Off: true}.FromArchive(data)
}

// removeIfGone removes an instance from the catalogue if the archive says that it has it no more.
func (l *Lane) removeIfGone(ctx context.Context, uid string) error {
	known, err := l.catalogue.Store.Instance(ctx, l.cfg.Name, uid)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	var holds bool
	if err := l.ask(ctx, func() (err error) {
		holds, err = l.archive.Holds(ctx, known.Instance)
		return err
	}); holds || err != nil {
		return err
	}
	return l.catalogue.Remove(ctx, l.cfg.Name, uid)
}

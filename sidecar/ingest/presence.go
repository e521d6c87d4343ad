package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/record"
)

// presenceCheck asks an archive whether it still holds each object that Akin has from it.
// A listing would be quicker, but could be cut short without notice. An answer about one instance cannot.
type presenceCheck struct {
	*indexer

	checked, refetched int
	absent             []event.Instance
	// unanswered counts the queries that failed, and lastFailure is the cause of the last.
	unanswered  int
	lastFailure error

	// study is the last one whose patients were asked for. The images of a study mostly come one after another.
	study    string
	patients []archive.Patient
}

func (p *presenceCheck) run(ctx context.Context) error {
	err := p.parts.Catalogue.Each(ctx, record.Selection{Filter: p.ownImages()}, func(i *record.Instance) error {
		held, err := p.check(ctx, i.Instance)
		if !held {
			return err
		}
		if _, err := p.parts.Store.Original(ctx, p.name, i.SOPInstanceUID); err == nil {
			// It may be only the spool that has the UID.
			return p.complete(ctx, record.Task{Event: event.Deleted, Instance: i.Instance})
		}
		if p.mayBeMisread(i) {
			p.refetched++
			return p.complete(ctx, record.Task{Event: event.Stored, Instance: i.Instance, Live: i.Live})
		}
		return p.refetchIfPatientChanged(ctx, i)
	})
	if err != nil {
		return err
	}

	drawings, err := p.parts.Drawings.Drawings(ctx, record.DrawingSelection{Archive: p.name})
	if err != nil {
		return err
	}
	for _, d := range drawings {
		if _, err := p.check(ctx, d.Object); err != nil {
			return err
		}
	}
	return p.eachTextObject(ctx, record.TextSelection{}, func(object event.Instance) error {
		_, err := p.check(ctx, object)
		return err
	})
}

// query makes a query once new images and the archive's pace allow it.
func (p *presenceCheck) query(ctx context.Context, ask func() error) error {
	p.parts.Priority.WaitForLive(ctx)
	return p.link.RequestAtPace(ctx, func() (size int, err error) { return 0, ask() })
}

// holdsAtPace is [indexer.holds] at the archive's pace.
func (p *presenceCheck) holdsAtPace(ctx context.Context, instance event.Instance) (held bool, err error) {
	err = p.query(ctx, func() (err error) {
		held, err = p.holdsNow(ctx, instance)
		return err
	})
	return held, err
}

// check asks about one instance. If the archive fails to answer for it, it counts as neither held nor absent.
// One that waits in the spool is held, but is not counted, since it tells nothing about the archive.
func (p *presenceCheck) check(ctx context.Context, instance event.Instance) (held bool, err error) {
	spooled, err := p.isSpooled(ctx, instance)
	if spooled || err != nil {
		return spooled, err
	}
	err = p.query(ctx, func() (err error) {
		held, err = p.link.Archive.Holds(ctx, instance)
		return err
	})
	if _, archivesFault := errors.AsType[archive.ObjectError](err); archivesFault {
		p.link.Log.Warn("the archive does not say whether it holds an instance",
			"instance", instance.SOPInstanceUID, "error", err)
		p.unanswered++
		p.lastFailure = err
		return false, nil
	}
	if err != nil {
		return false, err
	}
	p.checked++
	if !held {
		p.absent = append(p.absent, instance)
	}
	return held, nil
}

// mayBeMisread tells that an image has text beyond ASCII, which was read before the archive's charset was changed.
func (p *presenceCheck) mayBeMisread(i *record.Instance) bool {
	if i.Charset == p.link.Config.Charset {
		return false
	}
	text := fmt.Sprint(i.Patient, i.Header, i.Attributes)
	return strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// refetchIfPatientChanged fetches an image again if its study now has another patient ID, or another name.
func (p *presenceCheck) refetchIfPatientChanged(ctx context.Context, i *record.Instance) error {
	lookup, ok := p.link.Archive.(archive.PatientLookup)
	if !ok {
		return nil
	}
	if p.study != i.StudyInstanceUID {
		p.study = i.StudyInstanceUID
		p.patients = nil
		// If this fails, the next reconciliation asks again.
		_ = p.query(ctx, func() (err error) {
			p.patients, err = lookup.Patients(ctx, p.study)
			return err
		})
	}
	isOurs := func(patient archive.Patient) bool { return patient.Is(i.Patient.ID, i.Patient.Name) }
	if len(p.patients) == 0 || slices.ContainsFunc(p.patients, isOurs) {
		return nil
	}
	p.refetched++
	return p.complete(ctx, record.Task{Event: event.Stored, Instance: i.Instance})
}

// failure returns an error if the archive left any query unanswered.
func (p *presenceCheck) failure() error {
	if p.unanswered == 0 {
		return nil
	}
	const format = "%d of %d queries for an instance failed, so Akin cannot tell whether those were deleted: %w"
	cause := fmt.Errorf(format, p.unanswered, p.unanswered+p.checked, p.lastFailure)
	return archive.UnreachableError{Archive: p.name, Cause: cause}
}

// doubt returns an error if the answers look less like deletions than like the wrong archive.
func (p *presenceCheck) doubt() error { return p.doubtDenials(len(p.absent), p.checked) }

// doubtDenials returns an error if so many absent objects, among those checked, suggest an empty or wrong archive.
// Only objects that the archive should hold may be counted, so none that waits for it in the spool.
func (x *indexer) doubtDenials(absent, checked int) error {
	const few = 100
	deniesAll := absent > 1 && absent == checked
	deniesMany := absent > few && absent > checked/5
	if !deniesAll && !deniesMany {
		return nil
	}
	return record.Conflict(fmt.Sprintf(
		"the archive denies holding %d of the %d objects that Akin asked about, so none is removed; "+
			"if they really were deleted, run `akin reconcile %s --trust-deletions`", absent, checked, x.name))
}

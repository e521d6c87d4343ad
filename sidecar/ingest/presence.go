package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/time/rate"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/record"
)

// presenceCheck asks an archive whether it still holds each object that Akin has from it.
// A listing would be quicker, but could be cut short without notice. An answer about one instance cannot.
type presenceCheck struct {
	*indexer
	pace *rate.Limiter

	checked, refetched int
	absent             []event.Instance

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
	return nil
}

// check asks about one instance. If the archive fails to answer for it, it counts as neither held nor absent.
func (p *presenceCheck) check(ctx context.Context, instance event.Instance) (held bool, err error) {
	p.parts.Priority.WaitForLive(ctx)
	if err := p.pace.Wait(ctx); err != nil {
		return false, err
	}
	held, err = p.holds(ctx, instance)
	if _, archivesFault := errors.AsType[archive.ObjectError](err); archivesFault {
		p.link.Log.Warn("the archive does not say whether it holds an instance",
			"instance", instance.SOPInstanceUID, "error", err)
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

// refetchIfPatientChanged fetches an image again if its study now has another patient ID, or another name.
func (p *presenceCheck) refetchIfPatientChanged(ctx context.Context, i *record.Instance) error {
	lookup, ok := p.link.Archive.(archive.PatientLookup)
	if !ok {
		return nil
	}
	if p.study != i.StudyInstanceUID {
		p.study = i.StudyInstanceUID
		// If this fails, the next reconciliation asks again.
		p.patients, _ = lookup.Patients(ctx, p.study)
	}
	isOurs := func(patient archive.Patient) bool { return patient.Is(i.Patient.ID, i.Patient.Name) }
	if len(p.patients) == 0 || slices.ContainsFunc(p.patients, isOurs) {
		return nil
	}
	p.refetched++
	return p.complete(ctx, record.Task{Kind: event.Stored, Instance: i.Instance})
}

// doubt returns an error if the answers look less like deletions than like the wrong archive.
func (p *presenceCheck) doubt() error {
	const few = 100
	absent := len(p.absent)
	deniesAll := absent > 1 && absent == p.checked
	deniesMany := absent > few && absent > p.checked/5
	if !deniesAll && !deniesMany {
		return nil
	}
	return record.Conflict(fmt.Sprintf(
		"the archive denies holding %d of the %d objects that Akin has from it, so none is removed; "+
			"if they really were deleted, run `akin reconcile %s --trust-deletions`", absent, p.checked, p.name))
}

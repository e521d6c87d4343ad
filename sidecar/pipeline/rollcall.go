package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/time/rate"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/store"
)

// rollCall asks the archive about each thing that Akin has from it. A listing
// could be cut short without notice; an answer about one instance cannot.
type rollCall struct {
	*Lane
	pace               *rate.Limiter
	checked, refetched int
	absent             []event.Instance

	study    string // the last one asked about, and its patients
	patients []archive.Patient
}

func (r *rollCall) call(ctx context.Context) error {
	db := r.catalogue.Store
	err := db.Pages(ctx, store.Selection{Filter: r.filter()}, func(page []*store.Instance) error {
		for _, i := range page {
			held, err := r.check(ctx, i.Instance)
			if held {
				err = r.followPatient(ctx, i)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	drawings, err := db.Drawings(ctx, store.DrawingSelection{Archive: r.cfg.Name})
	for _, d := range drawings {
		if _, err := r.check(ctx, d.Object); err != nil {
			return err
		}
	}
	return err
}

// check takes an instance about which the archive fails to answer for neither held nor absent.
func (r *rollCall) check(ctx context.Context, instance event.Instance) (held bool, err error) {
	r.giveWay(ctx)
	if err := r.pace.Wait(ctx); err != nil {
		return false, err
	}
	held, err = r.stillHeld(ctx, instance)
	if _, remote := errors.AsType[archiveFault](err); remote {
		r.log.Warn("the archive does not say whether it holds an instance", "instance", instance.SOPInstanceUID, "error", err)
		return false, nil
	}
	if r.checked++; !held && err == nil {
		r.absent = append(r.absent, instance)
	}
	return held, err
}

// followPatient fetches an image again if its study has been given to another patient, or the patient another name.
func (r *rollCall) followPatient(ctx context.Context, i *store.Instance) error {
	register, ok := r.archive.(archive.Register)
	if !ok {
		return nil
	}
	if r.study != i.StudyInstanceUID {
		r.study = i.StudyInstanceUID
		r.patients, _ = register.Patients(ctx, r.study) // if it fails, the next round asks again
	}
	if len(r.patients) == 0 || slices.ContainsFunc(r.patients, func(p archive.Patient) bool { return p.Is(i.Patient.ID, i.Patient.Name) }) {
		return nil
	}
	r.refetched++
	return r.insist(ctx, store.Work{Kind: event.Stored, Instance: i.Instance})
}

// suspect returns an error if the answers look less like deletions than like the wrong archive.
func (r *rollCall) suspect() error {
	const few = 100
	if absent := len(r.absent); (absent > 1 && absent == r.checked) || (absent > few && absent > r.checked/5) {
		return catalogue.Conflict(fmt.Sprintf("the archive denies holding %d of the %d objects that Akin has from it, so none is removed; "+
			"if they really were deleted, run `akin reconcile %s --trust-deletions`", absent, r.checked, r.cfg.Name))
	}
	return nil
}

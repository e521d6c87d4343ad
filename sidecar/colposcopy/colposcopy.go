// Package colposcopy holds the rules for cervigrams: how they get their markings
// from people and from an archive's objects, when a marking is reported, what
// else is known of a case, and how cases are found. Package catalogue keeps the
// images themselves.
package colposcopy

import (
	"cmp"
	"context"
	"errors"
	"image"
	"time"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

// Clinic is the catalogue as a colposcopist uses it. It has no state of its own.
type Clinic struct{ Catalogue *catalogue.Catalogue }

// ErrNotCervigram tells that an image is of another kind.
var ErrNotCervigram = errors.New("the image is not a cervigram")

// Case is a cervigram with all that is known of it.
type Case struct {
	Image *store.Instance
	*store.Cervigram
	Markings []*store.Marking
}

// Case returns the case of an image.
func (c Clinic) Case(ctx context.Context, i *store.Instance) (*Case, error) {
	if i.Kind != intake.Cervigram {
		return nil, ErrNotCervigram
	}
	known, err := c.Catalogue.Store.Cervigram(ctx, i.ID)
	if err != nil {
		return nil, err
	}
	markings, err := c.Catalogue.Store.Markings(ctx, i.ID)
	return &Case{i, known, markings}, err
}

// Add is [catalogue.Catalogue.Add], after which a cervigram gets its signatures and the markings that came before it.
func (c Clinic) Add(ctx context.Context, img *intake.Image, origin catalogue.Origin) (*store.Instance, catalogue.Effect, error) {
	i, effect, err := c.Catalogue.Add(ctx, img, origin)
	if err == nil && i.Kind == intake.Cervigram {
		_, err = c.change(ctx, i, img.Photograph, nil)
	}
	return i, effect, err
}

// revision is a change to a case in the making. It is worked out first, and then written in one short transaction.
type revision struct {
	*Case
	Clinic
	photograph image.Image
	writes     []func(*store.Tx) error
	// dismissed is the UID of an object whose dismissal is among the writes.
	dismissed string
	// faults has the verdict on each marking object that was tried.
	faults map[*store.Drawing]error
}

func (r *revision) write(do func(*store.Tx) error) { r.writes = append(r.writes, do) }

func (r *revision) pixels(ctx context.Context) (_ image.Image, err error) {
	if r.photograph == nil {
		r.photograph, err = r.Catalogue.WorkingCopy(ctx, r.Image)
	}
	return r.photograph, err
}

// change applies edit, if any, to the present state of a case, settles it, and
// saves it. photograph is the working copy if it is at hand.
func (c Clinic) change(ctx context.Context, stale *store.Instance, photograph image.Image, edit func(*revision) error) (*Case, error) {
	ctx, unlock, err := c.Catalogue.Lock(ctx, stale.SOPInstanceUID)
	if err != nil {
		return nil, err
	}
	defer unlock()
	i, err := c.Catalogue.Store.InstanceByID(ctx, stale.ID)
	if err != nil {
		return nil, err
	}
	r := &revision{Clinic: c, faults: map[*store.Drawing]error{}}
	if i.Pixels == stale.Pixels {
		r.photograph = photograph
	}
	if r.Case, err = c.Case(ctx, i); err != nil {
		return nil, err
	}
	if edit != nil {
		if err := edit(r); err != nil {
			return nil, err
		}
	}
	if !r.Settled || r.Version != cervigram.Version {
		if err := r.settle(ctx); err != nil {
			return nil, err
		}
	} else if edit == nil {
		return r.Case, nil
	}
	// Before the commit: once the case is settled, nothing would come back to them.
	if err := r.recordFaults(ctx); err != nil {
		return nil, err
	}
	defer c.Catalogue.ReportsDue.Ring()
	return r.Case, c.Catalogue.Store.Update(ctx, func(tx *store.Tx) error {
		for _, write := range r.writes {
			if err := write(tx); err != nil {
				return err
			}
		}
		return tx.SaveCervigram(ctx, r.Cervigram)
	})
}

func (c Clinic) edit(ctx context.Context, i *store.Instance, edit func(*revision) error) error {
	_, err := c.change(ctx, i, nil, edit)
	return err
}

// settle derives all that follows from the image, its drawings and the version of the signatures.
func (r *revision) settle(ctx context.Context) error {
	photograph, err := r.pixels(ctx)
	if err != nil {
		return err
	}
	if r.Version == 0 {
		siblings, err := r.siblings(ctx, r.Image)
		for _, sibling := range siblings {
			if known, err := r.Catalogue.Store.Cervigram(ctx, sibling.ID); err == nil {
				r.Findings = r.Findings.Over(known.Findings)
			}
		}
		if err != nil {
			return err
		}
	}
	if r.StageBy == "" {
		r.Stage = r.Image.Stage
	}
	look := cervigram.Look(photograph)
	r.Look, r.Version, r.Settled, r.Source = look[:], cervigram.Version, true, FileName(r.Image.Source)
	return cmp.Or(r.settleOwn(ctx), r.settleDrawn(ctx))
}

// StrayRetention is how long a marking waits for its image.
const StrayRetention = 30 * 24 * time.Hour

// Tidy settles the cervigrams that a crash or a new version has left unsettled,
// forgets the markings whose image has not come, and brings the index up to date.
func (c Clinic) Tidy(ctx context.Context, now time.Time) error {
	var failed error
	err := c.Catalogue.Store.Pages(ctx, store.Selection{Unsettled: true}, func(page []*store.Instance) error {
		for _, i := range page {
			if _, err := c.change(ctx, i, nil, nil); !errors.Is(err, store.ErrNotFound) {
				failed = cmp.Or(failed, err)
			}
		}
		return ctx.Err()
	})
	return errors.Join(failed, err, c.Catalogue.Store.ForgetStrayDrawings(ctx, now.Add(-StrayRetention)),
		c.Catalogue.Atlas.Load(ctx, c.Catalogue.Store))
}

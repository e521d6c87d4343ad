package colposcopy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"reflect"
	"slices"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

// Drawings reads what an object marks on an archive's cervigrams, and on photographs that have yet to come.
func (c Clinic) Drawings(ctx context.Context, archive string, object *dicomio.Object) ([]*intake.Drawing, error) {
	wanted := map[string]bool{}
	return intake.Drawings(object, func(uid string) bool {
		if _, asked := wanted[uid]; !asked {
			i, err := c.Catalogue.Store.Instance(ctx, archive, uid)
			wanted[uid] = !c.Catalogue.Config.Cervigrams.Off && (err != nil || i.Kind == intake.Cervigram)
		}
		return wanted[uid]
	})
}

// Draw takes in the drawings of one object. Each becomes a marking now, or when
// its image comes. One that is faulty is recorded as a failure of the object.
func (c Clinic) Draw(ctx context.Context, drawings []*intake.Drawing, origin catalogue.Origin) error {
	uid := drawings[0].Object.SOPInstanceUID
	if err := c.Catalogue.Store.ClearRefusal(ctx, origin.Archive, uid); err != nil {
		return err
	}
	return c.redraw(ctx, origin, uid, drawings)
}

// Erase takes away the markings of an object. Those that it had replaced count again.
func (c Clinic) Erase(ctx context.Context, archive, objectUID string) error {
	return c.redraw(ctx, catalogue.Origin{Archive: archive}, objectUID, nil)
}

func (c Clinic) redraw(ctx context.Context, origin catalogue.Origin, objectUID string, drawings []*intake.Drawing) error {
	old, err := c.Catalogue.Store.Drawings(ctx, store.DrawingSelection{Archive: origin.Archive, ObjectUID: objectUID})
	if err != nil || len(old)+len(drawings) == 0 {
		return err
	}
	images := map[string]*intake.Drawing{} // nil for one that it marks no more
	for _, d := range old {
		images[d.ImageUID], origin.ArchiveID = nil, cmp.Or(origin.ArchiveID, d.Object.ArchiveID)
	}
	for _, d := range drawings {
		images[d.ImageUID], d.Object.ArchiveID = d, origin.ArchiveID
	}
	for uid, d := range images {
		held, unlock, err := c.Catalogue.Lock(ctx, uid) // or a change in the making would call the image settled without it
		if err != nil {
			return err
		}
		err = c.Catalogue.Store.Update(held, func(tx *store.Tx) error {
			if d == nil {
				return tx.DeleteDrawing(held, origin.Archive, objectUID, uid)
			}
			return tx.SaveDrawing(held, origin.Archive, d)
		})
		unlock()
		var i *store.Instance
		if err == nil {
			i, err = c.Catalogue.Store.Instance(ctx, origin.Archive, uid)
		}
		if err == nil {
			_, err = c.change(ctx, i, nil, nil)
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) && !errors.Is(err, ErrNotCervigram) {
			return err
		}
	}
	if drawings == nil {
		return c.Catalogue.Store.ClearRefusal(ctx, origin.Archive, objectUID)
	}
	return nil
}

// settleDrawn makes the markings that are from objects follow the drawings, in whatever order those came.
func (r *revision) settleDrawn(ctx context.Context) error {
	drawings, err := r.Catalogue.Store.Drawings(ctx, store.DrawingSelection{Archive: r.Image.Archive, ImageUID: r.Image.SOPInstanceUID})
	if err != nil {
		return err
	}
	retired := map[string]bool{r.dismissed: true}
	var usable, lackingOS []*store.Drawing
	for _, d := range drawings {
		retired[d.Object.SOPInstanceUID] = retired[d.Object.SOPInstanceUID] || d.Dismissed
		if r.faults[d] = r.check(d); r.faults[d] != nil {
			continue
		}
		for _, uid := range d.Replaces { // so a faulty successor leaves its predecessor
			retired[uid] = true
		}
		switch {
		case d.Marking == nil:
		case d.Marking.OS == nil:
			lackingOS = append(lackingOS, d)
		default:
			usable = append(usable, d)
		}
	}
	for _, m := range slices.Clone(r.Markings) {
		n := slices.IndexFunc(drawings, func(d *store.Drawing) bool { return d.Object.SOPInstanceUID == m.ObjectUID })
		switch {
		case m.ObjectUID == "":
		case n < 0 || retired[m.ObjectUID] || m.Size != r.Image.Size() || drawings[n].Author != m.Author:
			r.drop(ctx, m)
		case r.faults[drawings[n]] != nil: // stored again with a fault
			if err := r.put(ctx, m); err != nil {
				return err
			}
		case drawings[n].Marking == nil:
			r.drop(ctx, m)
		}
	}
	for _, d := range append(usable, lackingOS...) {
		if retired[d.Object.SOPInstanceUID] {
			continue
		}
		if err := r.apply(ctx, d); errors.Is(err, cervigram.ErrMarking) {
			r.faults[d] = err
		} else if err != nil {
			return err
		}
	}
	return nil
}

// check finds all the faults of a drawing that do not depend on a landmark from elsewhere.
func (r *revision) check(d *store.Drawing) error {
	size := r.Image.Size()
	switch {
	case d.PatientID != r.Image.Patient.ID:
		return errors.New("it has another patient ID than the image")
	case d.Size != image.Point{} && d.Size != size:
		return fmt.Errorf("its masks are %d×%d, and the image is %d×%d", d.Size.X, d.Size.Y, size.X, size.Y)
	case d.Marking == nil:
		return nil
	}
	m := *d.Marking
	if m.OS == nil {
		m.OS, m.Cervix = new(cervigram.Point), nil
	}
	return m.Validate(size)
}

func (r *revision) apply(ctx context.Context, d *store.Drawing) error {
	m := &store.Marking{Author: d.Author, ObjectUID: d.Object.SOPInstanceUID, Proposal: d.Automatic, Landmark: store.OwnLandmark, Marking: Normal(*d.Marking)}
	if m.Marking.OS == nil {
		if err := r.lendLandmark(ctx, m); err != nil {
			return err
		}
	}
	for _, old := range r.Markings {
		if old.ObjectUID == m.ObjectUID && reflect.DeepEqual(old.Marking.Regions, m.Marking.Regions) {
			m.UpdatedAt = old.UpdatedAt
		}
	}
	return r.put(ctx, m)
}

// lendLandmark gives a marking the landmark of the first that a person gave one, or else a proposed os.
func (r *revision) lendLandmark(ctx context.Context, m *store.Marking) error {
	for _, other := range r.Markings {
		if other.Landmark == store.OwnLandmark && !other.Proposal && other.ObjectUID != m.ObjectUID {
			m.Landmark, m.Marking.OS, m.Marking.AxisDegrees = store.BorrowedLandmark, other.Marking.OS, other.Marking.AxisDegrees
			if m.Marking.Cervix == nil {
				m.Marking.Cervix = other.Marking.Cervix
			}
			return nil
		}
	}
	photograph, err := r.pixels(ctx)
	if err != nil {
		return err
	}
	draft, err := Propose(photograph, r.Image.Size())
	m.Landmark, m.Marking.OS = store.ProposedLandmark, draft.OS
	return err
}

// recordFaults lists the faulty objects among the failures.
func (r *revision) recordFaults(ctx context.Context) error {
	for d, fault := range r.faults {
		if fault == nil {
			continue
		}
		err := r.Catalogue.Store.Refuse(ctx, store.Refusal{
			Archive: r.Image.Archive, Subject: d.Object.SOPInstanceUID, Outcome: store.Broken,
			Cause: fmt.Sprintf("its marking of image %s is not used: %v", d.ImageUID, fault),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

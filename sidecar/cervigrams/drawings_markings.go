package cervigrams

import (
	"context"
	"errors"
	"fmt"
	"image"
	"reflect"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/record"
)

// followDrawings makes the markings that are read from the archive's objects agree with the image's drawings.
// The result is the same in whatever order the objects came.
func (ch *change) followDrawings(ctx context.Context) error {
	selection := record.DrawingSelection{Archive: ch.Image.Archive, ImageUID: ch.Image.SOPInstanceUID}
	drawings, err := ch.rules.Drawings(ctx, selection)
	if err != nil {
		return err
	}
	ch.faults = map[*record.Drawing]error{}
	for _, d := range drawings {
		// From here on, a drawing stands for what it draws on the frame that is shown.
		d.Marking = d.OnFrame(ch.Image.FrameChoice.Frame())
		ch.faults[d] = checkDrawing(d, ch.Image)
	}

	retired := ch.retiredObjects(drawings)
	if err := ch.reviewDrawnMarkings(ctx, drawings, retired); err != nil {
		return err
	}

	// The drawings that have an os go first, so that the others can borrow it.
	var withOS, withoutOS []*record.Drawing
	for _, d := range drawings {
		switch {
		case ch.faults[d] != nil || d.Marking == nil || retired[d.Object.SOPInstanceUID]:
		case d.Marking.OS != nil:
			withOS = append(withOS, d)
		default:
			withoutOS = append(withoutOS, d)
		}
	}
	for _, d := range append(withOS, withoutOS...) {
		err := ch.markFromDrawing(ctx, d)
		if errors.Is(err, cervigram.ErrMarking) {
			ch.faults[d] = err
		} else if err != nil {
			return err
		}
	}
	return nil
}

// checkDrawing finds all the faults of a drawing that do not depend on an os from elsewhere.
func checkDrawing(d *record.Drawing, i *record.Instance) error {
	size := i.Size()
	switch {
	case d.PatientID != i.Patient.ID:
		return errors.New("it has another patient ID than the image")
	case d.Size != image.Point{} && d.Size != size:
		return fmt.Errorf("its masks are %d×%d, and the image is %d×%d", d.Size.X, d.Size.Y, size.X, size.Y)
	case d.Marking == nil:
		return nil
	}
	m := d.Marking.WithLoopsClosed()
	if m.OS == nil {
		// Any os will do to check the regions, so long as no outline of the cervix has to contain it.
		m.OS = new(cervigram.Point)
		m.Cervix = nil
	}
	return m.Validate(size)
}

// retiredObjects returns the UIDs of the objects that a person has dismissed, or that a later object replaces.
func (ch *change) retiredObjects(drawings []*record.Drawing) map[string]bool {
	retired := map[string]bool{}
	for _, d := range drawings {
		if ch.work.InForce(record.DismissalTopic(d.Object.SOPInstanceUID)) != nil {
			retired[d.Object.SOPInstanceUID] = true
		}
		if ch.faults[d] != nil {
			// A faulty successor leaves its predecessor in force.
			continue
		}
		for _, uid := range d.Replaces {
			retired[uid] = true
		}
	}
	return retired
}

// reviewDrawnMarkings drops the markings that their object no longer stands for.
func (ch *change) reviewDrawnMarkings(ctx context.Context, drawings []*record.Drawing, retired map[string]bool) error {
	byObject := map[string]*record.Drawing{}
	for _, d := range drawings {
		byObject[d.Object.SOPInstanceUID] = d
	}
	for _, m := range slices.Clone(ch.Markings) {
		d := byObject[m.ObjectUID]
		switch {
		case m.MadeInAkin():
		case d == nil || retired[m.ObjectUID] || d.Author != m.Author || m.Size != ch.Image.Size():
			ch.drop(m)
		case ch.faults[d] != nil:
			// The object was stored again with a fault, so its earlier outlines stay.
			if err := ch.put(ctx, m); err != nil {
				return err
			}
		case d.Marking == nil:
			ch.drop(m)
		}
	}
	return nil
}

func (ch *change) markFromDrawing(ctx context.Context, d *record.Drawing) error {
	m := &record.Marking{
		Author:    d.Author,
		ObjectUID: d.Object.SOPInstanceUID,
		Proposal:  d.Automatic,
		Landmark:  record.OwnLandmark,
		Marking:   Normalise(*d.Marking),
	}
	if m.Marking.OS == nil {
		if err := ch.supplyOS(ctx, m); err != nil {
			return err
		}
	}
	for _, old := range ch.Markings {
		if old.ObjectUID == m.ObjectUID && reflect.DeepEqual(old.Marking.Regions, m.Marking.Regions) {
			m.UpdatedAt = old.UpdatedAt
		}
	}
	return ch.put(ctx, m)
}

// supplyOS gives a marking the os of the first other marking in which a person placed one, or else a proposed os.
func (ch *change) supplyOS(ctx context.Context, m *record.Marking) error {
	for _, other := range ch.Markings {
		if other.Landmark != record.OwnLandmark || other.Proposal || other.ObjectUID == m.ObjectUID {
			continue
		}
		m.Landmark = record.BorrowedLandmark
		m.Marking.OS = other.Marking.OS
		m.Marking.AxisDegrees = other.Marking.AxisDegrees
		if m.Marking.Cervix == nil {
			m.Marking.Cervix = other.Marking.Cervix
		}
		return nil
	}

	photograph, err := ch.photograph(ctx)
	if err != nil {
		return err
	}
	// Only the os is wanted, for which neither the stage nor the encoder counts.
	proposal, err := Propose(photograph, ch.Image.Size(), cervigram.AceticAcid, nil)
	if err != nil {
		return err
	}
	m.Landmark = record.ProposedLandmark
	m.Marking.OS = proposal.Marking.Marking.OS
	return nil
}

// recordFaults lists the objects with a faulty drawing among the failures.
func (ch *change) recordFaults(ctx context.Context) error {
	for d, fault := range ch.faults {
		if fault == nil {
			continue
		}
		err := ch.rules.db.SaveRefusal(ctx, record.Refusal{
			Archive: ch.Image.Archive,
			Subject: d.Object.SOPInstanceUID,
			Outcome: record.DeadLetter,
			Cause:   fmt.Sprintf("its marking of image %s is not used: %v", d.ImageUID, fault),
			Details: ch.Image.Details(),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

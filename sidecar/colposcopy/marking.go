package colposcopy

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"time"

	"example.com/akin/dicomio/sr/graphic"
	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/propose"
	"example.com/akin/sidecar/report"
	"example.com/akin/sidecar/store"
)

// ErrNotAuthor tells that a marking is someone else's.
var ErrNotAuthor = errors.New("only its author or an administrator may change a marking")

// Hand is who changes a marking.
type Hand struct {
	Name  string
	Admin bool
}

// Marking returns the marking with an ID.
func (c *Case) Marking(id int64) (*store.Marking, error) {
	for _, m := range c.Markings {
		if m.ID == id {
			return m, nil
		}
	}
	return nil, fmt.Errorf("marking %d of the image: %w", id, store.ErrNotFound)
}

// Mark sets an author's marking of an image, and reports it. A person who sends a marking thereby confirms it.
func (c Clinic) Mark(ctx context.Context, i *store.Instance, m cervigram.Marking, author string) error {
	return c.edit(ctx, i, func(r *revision) error { return r.mark(ctx, m, author) })
}

// Edit replaces a marking. It stays its author's, unless it is from one of the
// archive's objects, which Akin cannot change: then the editor's own takes its place.
func (c Clinic) Edit(ctx context.Context, i *store.Instance, id int64, m cervigram.Marking, by Hand) error {
	return c.edit(ctx, i, func(r *revision) error {
		old, err := r.changeable(id, by)
		if err != nil {
			return err
		}
		if old.ObjectUID == "" {
			return r.mark(ctx, m, old.Author)
		}
		r.dismiss(ctx, old)
		return r.mark(ctx, m, by.Name)
	})
}

// Unmark deletes a marking. If Akin has reported it, another report withdraws it.
func (c Clinic) Unmark(ctx context.Context, i *store.Instance, id int64, by Hand) error {
	return c.edit(ctx, i, func(r *revision) error {
		old, err := r.changeable(id, by)
		if err == nil {
			r.dismiss(ctx, old)
		}
		if err == nil && old.ObjectUID == "" {
			r.report(ctx, report.Withdrawal{Author: old.Author, By: by.Name}, false)
		}
		return err
	})
}

// MayChange tells whether a hand may edit or delete a marking. Anyone may accept or discard a program's proposal.
func (h Hand) MayChange(m *store.Marking) bool { return h.Admin || m.Proposal || m.Author == h.Name }

func (r *revision) changeable(id int64, by Hand) (*store.Marking, error) {
	m, err := r.Marking(id)
	if err == nil && !by.MayChange(m) {
		return nil, ErrNotAuthor
	}
	return m, err
}

func (r *revision) mark(ctx context.Context, drawn cervigram.Marking, author string) error {
	m := &store.Marking{Author: author, Landmark: store.OwnLandmark, Marking: Normal(drawn)}
	if err := r.put(ctx, m); err != nil {
		return err
	}
	r.Settled = false // others may borrow its landmark
	return r.reportMarking(ctx, m, true)
}

// Normal returns a marking as it reads back from its report.
func Normal(m cervigram.Marking) cervigram.Marking {
	m = m.Mapped(func(p cervigram.Point) cervigram.Point {
		return cervigram.Point{X: graphic.Round(p.X), Y: graphic.Round(p.Y)}
	})
	m.AxisDegrees = math.Round(math.Mod(m.AxisDegrees, 360)*1e4) / 1e4
	open := func(g *cervigram.Polygon) {
		for n := len(*g); n > 1 && (*g)[0] == (*g)[n-1]; n-- {
			*g = (*g)[:n-1]
		}
	}
	open(&m.Cervix)
	for n := range m.Regions {
		region := &m.Regions[n]
		region.Type = cervigram.RegionType(strings.ReplaceAll(string(region.Type), `\`, "/")).Canonical() // DICOM parts values at a backslash
		open(&region.Polygon)
		for h := range region.Holes {
			open(&region.Holes[h])
		}
	}
	return m
}

// put describes a marking, and lets it take the place of any with its author and object.
func (r *revision) put(ctx context.Context, m *store.Marking) error {
	photograph, err := r.pixels(ctx)
	if err != nil {
		return err
	}
	signature, err := cervigram.Describe(photograph, r.Image.Size(), m.Marking)
	if err != nil {
		return err
	}
	if m.Signature, err = signature.MarshalBinary(); err != nil {
		return err
	}
	if m.Instance, m.Size = r.Image.ID, r.Image.Size(); m.UpdatedAt.IsZero() {
		m.UpdatedAt = time.Now().UTC()
	}
	if n := slices.IndexFunc(r.Markings, func(old *store.Marking) bool { return old.Author == m.Author && old.ObjectUID == m.ObjectUID }); n >= 0 {
		r.Markings[n] = m
	} else {
		r.Markings = append(r.Markings, m)
	}
	r.write(func(tx *store.Tx) error { return tx.SaveMarking(ctx, m) })
	return nil
}

func (r *revision) drop(ctx context.Context, m *store.Marking) {
	r.Markings = slices.DeleteFunc(r.Markings, func(other *store.Marking) bool { return other == m })
	r.write(func(tx *store.Tx) error { return tx.DeleteMarking(ctx, m.ID) })
}

// dismiss drops a marking for good, whatever the archive holds.
func (r *revision) dismiss(ctx context.Context, m *store.Marking) {
	r.drop(ctx, m)
	r.Settled, r.dismissed = false, m.ObjectUID
	r.write(func(tx *store.Tx) error {
		return tx.DismissDrawing(ctx, r.Image.Archive, m.ObjectUID, r.Image.SOPInstanceUID)
	})
}

func (r *revision) report(ctx context.Context, finding report.Finding, first bool) {
	r.write(func(tx *store.Tx) error { return r.Catalogue.Report(ctx, tx, r.Image, finding, first) })
}

func (r *revision) reportMarking(ctx context.Context, m *store.Marking, first bool) error {
	finding, err := report.NewMarking(m.Author, m.Marking, m.Size, r.Image.Frames)
	if err == nil {
		r.report(ctx, finding, first)
	}
	return err
}

// settleOwn carries the markings made in Akin over to an image that may have been stored again.
func (r *revision) settleOwn(ctx context.Context) error {
	for _, m := range slices.Clone(r.Markings) {
		switch {
		case m.ObjectUID != "":
		case m.Size != r.Image.Size(): // its outlines are of another picture
			r.drop(ctx, m)
		default:
			// The report is written again only if the patient or the study has been corrected.
			if err := errors.Join(r.put(ctx, m), r.reportMarking(ctx, m, false)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Propose drafts a marking for a working copy, in the pixels of its original. Nothing keeps or reports a draft.
func Propose(photograph image.Image, original image.Point) (cervigram.Marking, error) {
	draft, err := propose.Marking(photograph)
	if err != nil {
		return draft, fmt.Errorf("%w: %w", cervigram.ErrMarking, err)
	}
	return Normal(draft.Scaled(photograph.Bounds().Size(), original)), nil
}

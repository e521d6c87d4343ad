package cervigrams

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/outbox/report"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// ErrNotAuthor tells that a marking is someone else's.
var ErrNotAuthor = errors.New("only its author or an administrator may change a marking")

// Editor is the person who changes a marking.
type Editor struct {
	Name  string
	Admin bool
}

// MayChange tells whether the editor may edit or delete a marking. Anyone may accept or discard a program's proposal.
func (e Editor) MayChange(m *record.Marking) bool { return e.Admin || m.Proposal || m.Author == e.Name }

// Mark sets an author's marking of an image, and reports it. A person who sends a marking thereby confirms it.
func (c *Cervigrams) Mark(ctx context.Context, i *record.Instance, drawn cervigram.Marking, author string) error {
	return c.edit(ctx, i, func(ctx context.Context, ch *change) error { return ch.mark(ctx, drawn, author) })
}

// EditMarking replaces a marking, which stays its author's. Akin cannot change an object in the archive, so a marking
// that was read from one is dismissed, and the editor's own takes its place.
func (c *Cervigrams) EditMarking(
	ctx context.Context, i *record.Instance, id int64, drawn cervigram.Marking, by Editor,
) error {
	return c.edit(ctx, i, func(ctx context.Context, ch *change) error {
		old, err := ch.markingToChange(id, by)
		if err != nil {
			return err
		}
		if old.MadeInAkin() {
			return ch.mark(ctx, drawn, old.Author)
		}
		ch.dismiss(old)
		return ch.mark(ctx, drawn, by.Name)
	})
}

// DeleteMarking deletes a marking. If Akin has reported it, another report withdraws it.
func (c *Cervigrams) DeleteMarking(ctx context.Context, i *record.Instance, id int64, by Editor) error {
	return c.edit(ctx, i, func(_ context.Context, ch *change) error {
		old, err := ch.markingToChange(id, by)
		if err != nil {
			return err
		}
		ch.dismiss(old)
		if old.MadeInAkin() {
			withdrawal := report.Withdrawal{Author: old.Author, By: by.Name}
			ch.reports = append(ch.reports, outbox.Candidate{Content: withdrawal, Overrules: true})
		}
		return nil
	})
}

func (ch *change) markingToChange(id int64, by Editor) (*record.Marking, error) {
	m, err := ch.Marking(id)
	if err != nil {
		return nil, err
	}
	if !by.MayChange(m) {
		return nil, ErrNotAuthor
	}
	return m, nil
}

func (ch *change) mark(ctx context.Context, drawn cervigram.Marking, author string) error {
	m := &record.Marking{Author: author, Landmark: record.OwnLandmark, Marking: Normalise(drawn)}
	if err := ch.put(ctx, m); err != nil {
		return err
	}
	// Other markings may borrow this one's os.
	ch.UpToDate = false
	return ch.offerReport(m, true)
}

// put computes a marking's signature, and lets it take the place of any marking with the same author and object.
func (ch *change) put(ctx context.Context, m *record.Marking) error {
	photograph, err := ch.photograph(ctx)
	if err != nil {
		return err
	}
	m.Size = ch.Image.Size()
	if err := computeSignature(m, photograph); err != nil {
		return err
	}
	if m.UpdatedAt.IsZero() {
		m.UpdatedAt = time.Now().UTC()
	}

	sameSource := func(old *record.Marking) bool { return old.Author == m.Author && old.ObjectUID == m.ObjectUID }
	if n := slices.IndexFunc(ch.Markings, sameSource); n >= 0 {
		ch.Markings[n] = m
	} else {
		ch.Markings = append(ch.Markings, m)
	}
	ch.write(func(ctx context.Context, tx *store.Tx) error {
		m.Instance = ch.Image.ID
		return tx.SaveMarking(ctx, m)
	})
	return nil
}

// drop removes a marking. If it was read from an object, it can come back from there.
func (ch *change) drop(m *record.Marking) {
	ch.Markings = slices.DeleteFunc(ch.Markings, func(other *record.Marking) bool { return other == m })
	ch.write(func(ctx context.Context, tx *store.Tx) error { return tx.DeleteMarking(ctx, m.ID) })
}

// dismiss removes a marking for good, whatever the archive holds.
func (ch *change) dismiss(m *record.Marking) {
	ch.drop(m)
	ch.dismissed = m.ObjectUID
	// Other markings may have borrowed this one's os.
	ch.UpToDate = false
	ch.write(func(ctx context.Context, tx *store.Tx) error {
		return tx.DismissDrawing(ctx, ch.Image.Archive, m.ObjectUID, ch.Image.SOPInstanceUID)
	})
}

// offerReport offers the outbox the report of a marking. Unless it is requested, it can only replace an earlier one.
func (ch *change) offerReport(m *record.Marking, requested bool) error {
	content, err := report.NewMarking(m.Author, m.Marking, m.Size, ch.Image.Frames)
	if err != nil {
		return err
	}
	ch.reports = append(ch.reports, outbox.Candidate{Content: content, Requested: requested, Overrules: true})
	return nil
}

// carryOwnMarkings carries the markings made in Akin over to an image that may have been stored again.
func (ch *change) carryOwnMarkings(ctx context.Context) error {
	for _, m := range slices.Clone(ch.Markings) {
		if !m.MadeInAkin() {
			continue
		}
		if m.Size != ch.Image.Size() {
			// Its outlines are of another picture.
			ch.drop(m)
			continue
		}
		if err := ch.put(ctx, m); err != nil {
			return err
		}
		// The outbox writes it again only if the patient or the study has been corrected.
		if err := ch.offerReport(m, false); err != nil {
			return err
		}
	}
	return nil
}

package cervigrams

import (
	"context"
	"errors"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// ErrNotAuthor tells that a marking is someone else's.
var ErrNotAuthor = errors.New("only its author or an administrator may change a marking")

// MayChange tells whether a person may edit or delete a marking. Anyone may accept or discard a program's proposal.
func MayChange(by record.Editor, m *record.Marking) bool {
	return by.Admin || m.Proposal || m.Author == by.Name
}

// Mark sets a person's own marking of an image, and reports it. A person who sends a marking thereby confirms it.
func (c *Cervigrams) Mark(
	ctx context.Context, i *record.Instance, drawn cervigram.Marking, by record.Editor,
) (*record.Instance, error) {
	act, err := c.markingAct(ctx, i, drawn)
	if err != nil {
		return nil, err
	}
	return c.catalogue.AddWork(ctx, i, by, catalogue.WorkOn(record.MarkingTopic(by.Name), act))
}

// EditMarking replaces a marking, which stays its author's. Akin cannot change an object in the archive, so a marking
// that was read from one is dismissed, and the editor's own takes its place.
func (c *Cervigrams) EditMarking(
	ctx context.Context, i *record.Instance, id int64, drawn cervigram.Marking, by record.Editor,
) (*record.Instance, error) {
	old, err := c.markingToChange(ctx, i, id, by)
	if err != nil {
		return nil, err
	}
	act, err := c.markingAct(ctx, i, drawn)
	if err != nil {
		return nil, err
	}
	if old.MadeInAkin() {
		return c.catalogue.AddWork(ctx, i, by, catalogue.WorkOn(record.MarkingTopic(old.Author), act))
	}
	dismissAndMark := func(_ context.Context, _ store.Queries, present *record.Instance) ([]*record.Work, error) {
		dismissal := record.NewWork(present, record.DismissalTopic(old.ObjectUID), record.Act{})
		own := record.NewWork(present, record.MarkingTopic(by.Name), act)
		return []*record.Work{dismissal, own}, nil
	}
	return c.catalogue.AddWork(ctx, i, by, dismissAndMark)
}

// DeleteMarking deletes a marking, which stays in the history. If Akin has reported it, another report withdraws it.
func (c *Cervigrams) DeleteMarking(
	ctx context.Context, i *record.Instance, id int64, by record.Editor,
) (*record.Instance, error) {
	old, err := c.markingToChange(ctx, i, id, by)
	if err != nil {
		return nil, err
	}
	if old.MadeInAkin() {
		withdrawal := catalogue.WorkOn(record.MarkingTopic(old.Author), record.Act{Withdrawn: true})
		return c.catalogue.AddWork(ctx, i, by, withdrawal)
	}
	return c.catalogue.AddWork(ctx, i, by, catalogue.WorkOn(record.DismissalTopic(old.ObjectUID), record.Act{}))
}

func (c *Cervigrams) markingToChange(
	ctx context.Context, i *record.Instance, id int64, by record.Editor,
) (*record.Marking, error) {
	known, err := c.Case(ctx, i)
	if err != nil {
		return nil, err
	}
	m, err := known.Marking(id)
	if err != nil {
		return nil, err
	}
	if !MayChange(by, m) {
		return nil, ErrNotAuthor
	}
	return m, nil
}

// markingAct checks outlines in every way in which they will be used, so that no faulty ones are ever saved.
func (c *Cervigrams) markingAct(ctx context.Context, i *record.Instance, drawn cervigram.Marking) (record.Act, error) {
	if i.Kind != record.Cervigram {
		return record.Act{}, ErrNotCervigram
	}
	photograph, err := c.catalogue.WorkingCopy(ctx, i)
	if err != nil {
		return record.Act{}, err
	}
	m := &record.Marking{Size: i.Size(), Marking: Normalise(drawn)}
	return record.Act{Marking: &m.Marking, Size: m.Size}, computeSignature(m, cervigram.NewSurface(photograph))
}

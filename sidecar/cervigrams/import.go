package cervigrams

import (
	"context"
	"reflect"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// OnUprightPicture returns the marking that comes with a file to import, in the pixels of the upright picture.
// That is the marking itself, unless it has been imported before while the picture was not turned.
func (c *Cervigrams) OnUprightPicture(
	ctx context.Context, img *record.Image, drawn cervigram.Marking,
) (cervigram.Marking, error) {
	if img.Orientation == record.AsStored {
		return drawn, nil
	}
	records, err := c.catalogue.ImportedRecordsOf(ctx, img)
	if err != nil {
		return drawn, err
	}
	storedSize := img.Orientation.Inverse().Size(img.Size())
	normalised := Normalise(drawn)
	for _, i := range records {
		history, err := c.catalogue.History(ctx, i)
		if err != nil {
			return drawn, err
		}
		if slices.ContainsFunc(history, hasMarking(i.Orientation.Marking(normalised, storedSize))) {
			return img.Orientation.Marking(normalised, storedSize), nil
		}
	}
	return drawn, nil
}

// hasMarking returns a test for the work that has a marking.
func hasMarking(m cervigram.Marking) func(*record.Work) bool {
	m = Normalise(m)
	return func(w *record.Work) bool { return w.Marking != nil && reflect.DeepEqual(Normalise(*w.Marking), m) }
}

// ImportMarking is [Cervigrams.Mark] for a marking that comes with an imported file. If it is the one that was imported
// last, nothing changes, so that importing again does not undo what its author has done since.
func (c *Cervigrams) ImportMarking(
	ctx context.Context, i *record.Instance, drawn cervigram.Marking, by record.Editor,
) (*record.Instance, error) {
	act, err := c.markingAct(ctx, i, drawn)
	if err != nil {
		return nil, err
	}
	act.Imported = true
	topic := record.MarkingTopic(by.Name)
	isThisMarking := hasMarking(drawn)
	unlessRepeated := func(ctx context.Context, q store.Queries, i *record.Instance) ([]*record.Work, error) {
		history, err := q.History(ctx, i.Archive, i.Pixels)
		if err != nil {
			return nil, err
		}
		for _, w := range slices.Backward(history) {
			if w.Topic == topic && isThisMarking(w) {
				return nil, nil
			}
			if w.Topic == topic && w.Imported {
				break
			}
		}
		return []*record.Work{record.NewWork(i, topic, act)}, nil
	}
	return c.catalogue.AddWork(ctx, i, by, unlessRepeated)
}

// ImportStage is [Cervigrams.SetStage] for a stage that comes with a table or with an imported file. If it is the one
// that was imported last, nothing changes, so that importing again does not undo what a person has said since.
func (c *Cervigrams) ImportStage(
	ctx context.Context, i *record.Instance, stage cervigram.Stage, by record.Editor,
) error {
	if i.Kind != record.Cervigram {
		return ErrNotCervigram
	}
	unlessRepeated := func(ctx context.Context, q store.Queries, i *record.Instance) ([]*record.Work, error) {
		history, err := q.History(ctx, i.Archive, i.Pixels)
		if err != nil {
			return nil, err
		}
		imported := history.Where(func(w *record.Work) bool { return w.Imported })
		last := imported.InForce(record.StageTopic)
		if last != nil && *last.Stage == stage {
			return nil, nil
		}
		return []*record.Work{record.NewWork(i, record.StageTopic, record.Act{Stage: &stage, Imported: true})}, nil
	}
	_, err := c.catalogue.AddWork(ctx, i, by, unlessRepeated)
	return err
}

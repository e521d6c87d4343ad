package catalogue

import (
	"context"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Collect saves an image's picture to a collection. With a nil note it keeps the note that the picture has there.
func (c *Catalogue) Collect(
	ctx context.Context, image *record.Instance, collection string, note *string, by record.Editor,
) (*record.Instance, error) {
	topic := record.CollectionTopic(collection)
	save := func(ctx context.Context, q store.Queries, present *record.Instance) ([]*record.Work, error) {
		if note != nil {
			return []*record.Work{record.NewWork(present, topic, record.Act{Note: *note})}, nil
		}
		// The history is read in the transaction, so a note that someone has just written is seen.
		history, err := q.History(ctx, present.Archive, present.Pixels)
		if err != nil || history.InForce(topic) != nil {
			return nil, err
		}
		return []*record.Work{record.NewWork(present, topic, record.Act{})}, nil
	}
	return c.AddWork(ctx, image, by, save)
}

// Uncollect takes an image's picture out of a collection, if it is in it. Its note stays in the history.
func (c *Catalogue) Uncollect(
	ctx context.Context, image *record.Instance, collection string, by record.Editor,
) (*record.Instance, error) {
	topic := record.CollectionTopic(collection)
	withdraw := func(ctx context.Context, q store.Queries, present *record.Instance) ([]*record.Work, error) {
		history, err := q.History(ctx, present.Archive, present.Pixels)
		if err != nil || history.InForce(topic) == nil {
			return nil, err
		}
		return []*record.Work{record.NewWork(present, topic, record.Act{Withdrawn: true})}, nil
	}
	return c.AddWork(ctx, image, by, withdraw)
}

// Collections returns the collections that have images of some kinds in some archives. A nil list stands for all.
func (c *Catalogue) Collections(
	ctx context.Context, kinds []record.Kind, archives []string,
) ([]*record.CollectionSize, error) {
	return c.db.Collections(ctx, kinds, archives)
}

// EraseCollectionNotes removes the notes that were written on a patient's images. A note may name the patient, and
// would otherwise show on another patient's image that has the same picture.
func (c *Catalogue) EraseCollectionNotes(ctx context.Context, patientKey string) error {
	var behind []int64
	err := c.db.Update(ctx, func(tx *store.Tx) (err error) {
		behind, err = tx.EraseCollectionNotes(ctx, patientKey)
		return err
	})
	if err != nil {
		return err
	}
	return c.catchUp(context.WithoutCancel(ctx), behind)
}

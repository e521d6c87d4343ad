package store

import (
	"context"
	"slices"

	"example.com/akin/sidecar/record"
)

// Collections counts the images of some kinds and archives in each collection that has any, in the order of the names.
// A nil list stands for all.
func (q Queries) Collections(
	ctx context.Context, kinds []record.Kind, archives []string,
) ([]*record.CollectionSize, error) {
	c := filterConditions(record.Filter{Kinds: kinds, Archives: archives}, neitherIndex)
	query := `SELECT collection, COUNT(*) FROM collected JOIN instances ON id = instance` + c.where() +
		` GROUP BY collection ORDER BY collection`
	fields := func(size *record.CollectionSize) []any { return []any{&size.Name, &size.Images} }
	return queryAll(ctx, q, fields, query, c.args...)
}

// selectCollected is the query for the IDs of the images in the collection that the ? stands for.
const selectCollected = `SELECT instance AS id FROM collected WHERE collection = ?`

// replaceCollections makes the rows of a stored image those of the collections in its record.
// It writes only what differs.
func (tx *Tx) replaceCollections(ctx context.Context, i *record.Instance) error {
	stored, err := queryValues[string](ctx, tx.Queries, `SELECT collection FROM collected WHERE instance = $1`, i.ID)
	if err != nil {
		return err
	}
	for _, name := range stored {
		if i.IsIn(name) {
			continue
		}
		if err := tx.exec(ctx, `DELETE FROM collected WHERE instance = $1 AND collection = $2`, i.ID, name); err != nil {
			return err
		}
	}
	for name := range i.Collections {
		if slices.Contains(stored, name) {
			continue
		}
		if err := tx.exec(ctx, `INSERT INTO collected VALUES ($1, $2)`, i.ID, name); err != nil {
			return err
		}
	}
	return nil
}

// EraseCollectionNotes removes the notes that were written on a patient's images, from the whole history of their
// pictures. The pictures stay in their collections. It returns the IDs of the images that it has marked as behind.
func (tx *Tx) EraseCollectionNotes(ctx context.Context, patientKey string) (behind []int64, err error) {
	const query = selectWork + ` WHERE patient = $1 AND topic LIKE $2`
	work, err := queryAll(ctx, tx.Queries, workFields, query, patientKey, record.CollectionTopic("%"))
	if err != nil {
		return nil, err
	}
	for _, w := range work {
		if w.Note == "" {
			continue
		}
		w.Note = ""
		ids, err := tx.replaceAct(ctx, w)
		if err != nil {
			return nil, err
		}
		behind = append(behind, ids...)
	}
	return behind, nil
}

package store

import (
	"context"
	"fmt"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

// An instance has a row in two tables. The table records has the whole of it, as JSON.
// The table instances repeats, as columns, what queries select by.
const selectInstances = `SELECT id, last_work, record FROM instances JOIN records ON instance = id`

func instanceFields(i *record.Instance) []any { return []any{&i.ID, &i.LastWork, asJSON{i}} }

// Instance returns the record of an image in an archive, or [record.ErrNotFound].
func (q Queries) Instance(ctx context.Context, archive, uid string) (*record.Instance, error) {
	const query = selectInstances + ` WHERE sop_instance_uid = $1 AND archive = $2`
	return queryOne(ctx, q, instanceFields, query, uid, archive)
}

// InstanceByID returns the record with an ID, or [record.ErrNotFound].
func (q Queries) InstanceByID(ctx context.Context, id int64) (*record.Instance, error) {
	return queryOne(ctx, q, instanceFields, selectInstances+` WHERE id = $1`, id)
}

// InstancesByID returns those of the records that still exist, by ID.
func (q Queries) InstancesByID(ctx context.Context, ids []int64) (map[int64]*record.Instance, error) {
	instances, err := queryAll(ctx, q, instanceFields, selectInstances+` WHERE id IN `+idList(ids))
	if err != nil {
		return nil, err
	}
	return indexByID(instances), nil
}

func indexByID(instances []*record.Instance) map[int64]*record.Instance {
	byID := make(map[int64]*record.Instance, len(instances))
	for _, i := range instances {
		byID[i.ID] = i
	}
	return byID
}

// lastInstanceID returns the greatest ID that an instance has, or 0 if there is none.
func (q Queries) lastInstanceID(ctx context.Context) (int64, error) {
	return queryValue[int64](ctx, q, `SELECT COALESCE(MAX(id), 0) FROM instances`)
}

// SaveInstance writes a record, gives it the next revision, and sets its ID if it is new.
// With a nil key, the record keeps its search key, and a new record gets one of zeros.
//
// A saved record must keep its kind, since the index of the former kind would not learn that it has left.
// Delete it and save a new one instead.
func (tx *Tx) SaveInstance(ctx context.Context, i *record.Instance, key *radiograph.Key) error {
	isNew := i.ID == 0
	var err error
	if isNew {
		err = tx.insertInstanceRow(ctx, i, key)
	} else {
		err = tx.updateInstanceRow(ctx, i, instanceRow(i, key))
	}
	if err != nil {
		return err
	}
	if !isNew || len(i.Findings) > 0 {
		if err := tx.replaceFindings(ctx, i, i.Findings); err != nil {
			return err
		}
	}
	if !isNew || len(i.Collections) > 0 {
		if err := tx.replaceCollections(ctx, i); err != nil {
			return err
		}
	}
	if err := tx.markIfShared(ctx, i); err != nil {
		return err
	}
	return tx.saveRecord(ctx, i)
}

// saveRecord writes the whole of an instance as JSON, and gives it the next revision.
func (tx *Tx) saveRecord(ctx context.Context, i *record.Instance) error {
	const statement = `INSERT INTO records VALUES ($1, $2) ON CONFLICT (instance) DO UPDATE SET record = $2`
	if err := tx.exec(ctx, statement, i.ID, asJSON{i}); err != nil {
		return err
	}
	return tx.revise(ctx, i)
}

// insertInstanceRow sets the record's ID.
func (tx *Tx) insertInstanceRow(ctx context.Context, i *record.Instance, key *radiograph.Key) (err error) {
	if key == nil {
		key = new(radiograph.Key)
	}
	row := instanceRow(i, key)
	statement := fmt.Sprintf(`INSERT INTO instances (%s) VALUES (%s) RETURNING id`, row.columnList(), row.valueList())
	i.ID, err = queryValue[int64](ctx, tx.Queries, statement, row.args...)
	if err != nil {
		return err
	}
	if err := tx.addToCount(ctx, qualityKeyOf(i), 1); err != nil {
		return err
	}
	if err := tx.replaceMentions(ctx, i, ""); err != nil {
		return err
	}
	return tx.insertName(ctx, i)
}

func (tx *Tx) updateInstanceRow(ctx context.Context, i *record.Instance, row *assignments) error {
	if err := tx.updateName(ctx, i); err != nil {
		return err
	}
	if err := tx.moveCount(ctx, i.ID, qualityKeyOf(i)); err != nil {
		return err
	}
	// The image may have got another patient or accession number.
	if err := tx.unmatchBeforeUpdate(ctx, i); err != nil {
		return err
	}
	if err := tx.updateMentions(ctx, i); err != nil {
		return err
	}
	thisRow := row.bind("id = ?", i.ID)
	statement := fmt.Sprintf(`UPDATE instances SET (%s) = (%s) WHERE %s`, row.columnList(), row.valueList(), thisRow)
	return tx.exec(ctx, statement, row.args...)
}

// instanceRow returns the columns of a record in the table instances. A nil key leaves out the search key.
func instanceRow(i *record.Instance, key *radiograph.Key) *assignments {
	code, _ := i.Tag()
	row := new(assignments)
	row.set("archive", i.Archive)
	row.set("sop_instance_uid", i.SOPInstanceUID)
	row.set("study_instance_uid", i.StudyInstanceUID)
	row.set("archive_id", i.ArchiveID)
	row.set("kind", i.Kind)
	row.setLookupColumns(i)
	row.set("study_date", i.StudyDate)
	row.set("patient", i.PatientKey())
	row.set("pixels", i.Pixels)
	row.set("last_work", i.LastWork)
	row.set("behind", false)
	row.set("code", code.String())
	row.set("confidence", i.PartConfidence())
	row.set("disputed", i.Disputed())
	row.set("corrected", i.Correction != nil)
	row.set("taught", i.Taught != nil)
	row.set("model", i.Model())
	row.set("encoder", i.Encoder)
	row.set("signature_version", i.SignatureVersion)
	if key != nil {
		row.set("search_key", key[:])
	}
	return row
}

// DeleteInstance removes a record, and gives it the next revision.
// Its signature, its cervigram details and its markings go with it. Its reports, its drawings and people's work stay.
func (tx *Tx) DeleteInstance(ctx context.Context, i *record.Instance) error {
	if err := tx.replaceFindings(ctx, i, nil); err != nil {
		return err
	}
	if err := tx.moveCount(ctx, i.ID, qualityKey{}); err != nil {
		return err
	}
	if err := tx.unmatchBeforeDeletion(ctx, i); err != nil {
		return err
	}
	if err := tx.exec(ctx, `DELETE FROM instances WHERE id = $1`, i.ID); err != nil {
		return err
	}
	if err := tx.unmarkShared(ctx, i); err != nil {
		return err
	}
	if err := tx.clearDamage(ctx, i); err != nil {
		return err
	}
	if err := tx.noteRemoval(ctx, i); err != nil {
		return err
	}
	return tx.revise(ctx, i)
}

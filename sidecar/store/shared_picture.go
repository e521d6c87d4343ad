package store

import (
	"context"
	"strconv"

	"example.com/akin/sidecar/record"
)

// hasOtherPatient holds for a row of the table instances whose archive has its pixels under another patient key.
const hasOtherPatient = `EXISTS (SELECT 1 FROM instances other WHERE other.pixels = instances.pixels
	AND other.archive` + unindexed + ` = instances.archive AND other.patient <> instances.patient)`

// markIfShared marks a saved image if its archive has the same pixels under another patient key.
func (tx *Tx) markIfShared(ctx context.Context, i *record.Instance) error {
	const statement = `UPDATE instances SET shares_picture = NOT shares_picture
		WHERE id = $1 AND shares_picture <> ` + hasOtherPatient
	return tx.exec(ctx, statement, i.ID)
}

// unmarkShared removes the marks that are no longer needed once an image is deleted, as at the end of a merge.
func (tx *Tx) unmarkShared(ctx context.Context, deleted *record.Instance) error {
	const statement = `UPDATE instances SET shares_picture = FALSE
		WHERE shares_picture AND ` + ofPicture + ` AND NOT ` + hasOtherPatient
	return tx.exec(ctx, statement, deleted.Pixels, deleted.Archive)
}

// SharedPictures returns up to limit of the pictures that may be under several patients, newest first. Of the filter,
// only the kinds and the archives count. Unless before is 0, it bounds [record.SharedPicture.Newest].
func (q Queries) SharedPictures(
	ctx context.Context, f record.Filter, before int64, limit int,
) ([]*record.SharedPicture, error) {
	query, args := sharedPicturesQuery(f, before, limit)
	fields := func(p *record.SharedPicture) []any { return []any{&p.Pixels, &p.Archive, &p.Newest} }
	return queryAll(ctx, q, fields, query, args...)
}

func sharedPicturesQuery(f record.Filter, before int64, limit int) (query string, args []any) {
	c := filterConditions(record.Filter{Kinds: f.Kinds, Archives: f.Archives}, neitherIndex)
	c.add("shares_picture")
	query = `SELECT pixels, archive, MAX(id) FROM instances` + c.where() + ` GROUP BY pixels, archive`
	if before != 0 {
		query += c.bind(` HAVING MAX(id) < ?`, before)
	}
	return query + ` ORDER BY 3 DESC LIMIT ` + strconv.Itoa(limit), c.args
}

// InstancesOfPicture returns the newest image of each patient key that has a picture in an archive, oldest first.
func (q Queries) InstancesOfPicture(
	ctx context.Context, archive, pixels string, limit int,
) ([]*record.Instance, error) {
	const query = selectInstances + ` WHERE id IN (SELECT MAX(id) FROM instances WHERE ` + ofPicture + ` GROUP BY patient)
		ORDER BY id LIMIT $3`
	return queryAll(ctx, q, instanceFields, query, pixels, archive, limit)
}

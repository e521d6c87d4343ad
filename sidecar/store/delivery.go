package store

import (
	"context"
	"time"

	"example.com/akin/sidecar/record"
)

const (
	selectDeliveries = `SELECT id, destination, archive, image_uid, kind, patient, once_key, bulk, payload,
		state, attempts, error, created_at FROM deliveries`

	deliveryIsUnsent = `state IN ('pending', 'failed')`
	// addToTotals follows a query for rows of the table delivery_totals.
	addToTotals = ` ON CONFLICT (destination, archive, kind, state)
		DO UPDATE SET total = delivery_totals.total + excluded.total`
)

func deliveryFields(d *record.Delivery) []any {
	return []any{
		&d.ID, &d.Destination, &d.Archive, &d.ImageUID, &d.Kind, &d.Patient, &d.OnceKey, &d.Bulk, &d.Payload,
		&d.State, &d.Attempts, &d.Error, asMillis{&d.Created},
	}
}

// QueueDelivery adds a pending delivery, and tells whether it has. It has not if the delivery's OnceKey is known.
//
// The image's earlier deliveries to the destination must go first. So those that have failed are tried again, and none
// stays bulk if the new one is not.
func (tx *Tx) QueueDelivery(ctx context.Context, d *record.Delivery) (bool, error) {
	// A time of 0 is due on every node, whatever their clocks say.
	var dueAt int64
	if !d.NotBefore.IsZero() {
		dueAt = d.NotBefore.UnixMilli()
	}
	const insert = `INSERT INTO deliveries (
			destination, archive, image_uid, kind, patient, once_key, bulk, payload,
			state, attempts, error, due_at, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 'pending', 0, '', $9, $10)
		ON CONFLICT DO NOTHING`
	args := []any{
		d.Destination, d.Archive, d.ImageUID, d.Kind, d.Patient, d.OnceKey, d.Bulk, d.Payload,
		dueAt, time.Now().UnixMilli(),
	}
	added, err := tx.execCount(ctx, insert, args...)
	if err != nil || added == 0 {
		return false, err
	}

	const hurryEarlier = `UPDATE deliveries SET state = 'pending', bulk = bulk AND $4
		WHERE image_uid = $1 AND archive = $2 AND destination = $3
			AND state` + unindexed + ` <> 'sent' AND (state` + unindexed + ` = 'failed' OR (bulk AND NOT $4))`
	return true, tx.exec(ctx, hurryEarlier, d.ImageUID, d.Archive, d.Destination, d.Bulk)
}

const dueDeliveries = selectDeliveries + ` WHERE state = 'pending' AND destination = $1 AND due_at <= $2
	AND NOT EXISTS (
		SELECT 1 FROM deliveries earlier
		WHERE earlier.image_uid = deliveries.image_uid AND earlier.archive = deliveries.archive
			AND earlier.destination = $1 AND earlier.id < deliveries.id AND earlier.state` + unindexed + ` <> 'sent')
	ORDER BY bulk, due_at, id LIMIT 32`

// DueDeliveries returns a batch of the deliveries that a destination should get next, with the bulk ones last.
// Each is the first unsent one about its image.
func (q Queries) DueDeliveries(ctx context.Context, destination string, now time.Time) ([]*record.Delivery, error) {
	return queryAll(ctx, q, deliveryFields, dueDeliveries, destination, now.UnixMilli())
}

// HasPendingDeliveries tells whether anything waits for a destination, due or not.
func (q Queries) HasPendingDeliveries(ctx context.Context, destination string) (bool, error) {
	none, err := q.hasAtMost(ctx, 0, `SELECT 1 FROM deliveries WHERE state = 'pending' AND destination = $1`, destination)
	return !none, err
}

// MarkDelivered counts a delivery as sent, and takes it out of the queue.
func (tx *Tx) MarkDelivered(ctx context.Context, d *record.Delivery) error {
	const count = `INSERT INTO delivery_totals VALUES ($1, $2, $3, 'sent', 1)` + addToTotals
	if err := tx.exec(ctx, count, d.Destination, d.Archive, d.Kind); err != nil {
		return err
	}
	if d.OnceKey == "" {
		return tx.DeleteDelivery(ctx, d.ID)
	}
	return tx.exec(ctx, `UPDATE deliveries SET state = 'sent', payload = NULL, error = '' WHERE id = $1`, d.ID)
}

// DeleteDelivery removes a delivery, and with it the memory of its OnceKey.
func (tx *Tx) DeleteDelivery(ctx context.Context, id int64) error {
	return tx.exec(ctx, `DELETE FROM deliveries WHERE id = $1`, id)
}

// SaveAttempt stores the state, the attempts and the error of an unsent delivery, and the time of its next attempt.
func (tx *Tx) SaveAttempt(ctx context.Context, d *record.Delivery, due time.Time) error {
	const statement = `UPDATE deliveries SET state = $2, attempts = $3, error = $4, due_at = $5 WHERE id = $1`
	return tx.exec(ctx, statement, d.ID, d.State, d.Attempts, d.Error, due.UnixMilli())
}

func deliveryConditions(selection record.DeliverySelection) *conditions {
	c := new(conditions)
	addOneOf(c, "archive", selection.Archives)
	addOneOf(c, "kind", selection.Kinds)
	addIfSet(c, "destination = ?", selection.Destination)
	addIfSet(c, "image_uid = ?", selection.ImageUID)
	return c
}

func failedDeliveries(selection record.DeliverySelection) *conditions {
	c := deliveryConditions(selection)
	c.add("state = 'failed'")
	return c
}

// FailedDeliveries returns up to limit of the selected deliveries that were refused for good, newest first.
func (q Queries) FailedDeliveries(
	ctx context.Context, selection record.DeliverySelection, limit int,
) ([]*record.Delivery, error) {
	c := failedDeliveries(selection)
	// The sum keeps the database from walking the whole table in the order of its IDs.
	return queryAll(ctx, q, deliveryFields, selectDeliveries+c.where()+newestFirst("id + 0", limit), c.args...)
}

// RetryDeliveries makes the selected failed deliveries pending, and returns their number.
func (tx *Tx) RetryDeliveries(ctx context.Context, selection record.DeliverySelection) (int64, error) {
	c := failedDeliveries(selection)
	const statement = `UPDATE deliveries SET state = 'pending', attempts = 0, error = '', due_at = 0`
	return tx.execCount(ctx, statement+c.where(), c.args...)
}

// DiscardDeliveries removes the selected failed deliveries, and returns their number.
func (tx *Tx) DiscardDeliveries(ctx context.Context, selection record.DeliverySelection) (int64, error) {
	c := failedDeliveries(selection)
	return tx.execCount(ctx, `DELETE FROM deliveries`+c.where(), c.args...)
}

// DeliveryCounts counts the selected deliveries by destination and state. The selection must name no image.
func (q Queries) DeliveryCounts(
	ctx context.Context, selection record.DeliverySelection,
) ([]*record.DeliveryCount, error) {
	c := deliveryConditions(selection)
	query := `SELECT destination, state, COUNT(*), MIN(created_at), COUNT(NULLIF(error, '')), MAX(error)
		FROM deliveries` + c.where() + ` AND ` + deliveryIsUnsent + ` GROUP BY state, destination
		UNION ALL
		SELECT destination, state, CAST(SUM(total) AS BIGINT), 0, 0, '' FROM delivery_totals` + c.where() +
		` GROUP BY state, destination`
	fields := func(n *record.DeliveryCount) []any {
		return []any{&n.Destination, &n.State, &n.Count, asMillis{&n.Oldest}, &n.WithError, &n.Error}
	}
	return queryAll(ctx, q, fields, query, c.args...)
}

// ExpireDeliveries removes the unsent deliveries that were queued before a time, and returns their number.
func (tx *Tx) ExpireDeliveries(ctx context.Context, before time.Time) (int64, error) {
	const tooOld = ` FROM deliveries WHERE ` + deliveryIsUnsent + ` AND created_at < $1`
	const count = `INSERT INTO delivery_totals SELECT destination, archive, kind, 'expired', COUNT(*)` + tooOld +
		` GROUP BY destination, archive, kind` + addToTotals
	if err := tx.exec(ctx, count, before.UnixMilli()); err != nil {
		return 0, err
	}
	return tx.execCount(ctx, `DELETE`+tooOld, before.UnixMilli())
}

// DeleteDeliveriesAbout removes all the deliveries about an image, and the memory of those that were sent.
func (tx *Tx) DeleteDeliveriesAbout(ctx context.Context, archive, imageUID string) error {
	return tx.exec(ctx, `DELETE FROM deliveries WHERE image_uid = $1 AND archive = $2`, imageUID, archive)
}

func (tx *Tx) deleteDeliveriesOf(ctx context.Context, patientKey string) error {
	return tx.exec(ctx, `DELETE FROM deliveries WHERE patient = $1`, patientKey)
}

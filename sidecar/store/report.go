package store

import (
	"context"
	"fmt"
	"time"

	"example.com/akin/sidecar/record"
)

const selectReports = `SELECT id, archive, study_instance_uid, series_instance_uid, sop_instance_uid, sop_class_uid,
	image_uid, patient, topic, statement, predecessor_uid, standing,
	state, attempts, error, created_at, length(object) > 0
	FROM reports`

func reportFields(r *record.Report) []any {
	return []any{
		&r.ID, &r.Archive, &r.StudyInstanceUID, &r.SeriesInstanceUID, &r.SOPInstanceUID, &r.SOPClassUID,
		&r.ImageUID, &r.Patient, &r.Topic, &r.Statement, &r.PredecessorUID, &r.Standing,
		&r.State, &r.Attempts, &r.Error, asMillis{&r.Created}, &r.HasBytes,
	}
}

// SaveReport puts a new report in the outbox, with its encoded object. The report is pending, and due at once.
func (tx *Tx) SaveReport(ctx context.Context, r *record.Report, object []byte) error {
	const statement = `INSERT INTO reports (
			archive, study_instance_uid, series_instance_uid, sop_instance_uid, sop_class_uid,
			image_uid, patient, topic, statement, predecessor_uid,
			object, state, attempts, error, due_at, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, 0, '', $13, $13)`
	args := []any{
		r.Archive, r.StudyInstanceUID, r.SeriesInstanceUID, r.SOPInstanceUID, r.SOPClassUID,
		r.ImageUID, r.Patient, r.Topic, r.Statement, r.PredecessorUID,
		object, record.Pending, r.Created.UnixMilli(),
	}
	return tx.exec(ctx, statement, args...)
}

// LatestReport returns the last report on one topic about an image, or [record.ErrNotFound].
// If states are given, it looks only at the reports in those.
func (q Queries) LatestReport(
	ctx context.Context, archive, imageUID, topic string, states ...record.DeliveryState,
) (*record.Report, error) {
	c := new(conditions)
	c.add("image_uid = ? AND archive = ? AND topic = ?", imageUID, archive, topic)
	addOneOf(c, "state"+unindexed, states)
	return queryOne(ctx, q, reportFields, selectReports+c.where()+newestFirst("id", 1), c.args...)
}

// ReportsInSeries counts the reports that Akin has written in a series of an archive.
func (q Queries) ReportsInSeries(ctx context.Context, archive, series string) (int, error) {
	const query = `SELECT COUNT(*) FROM reports WHERE series_instance_uid = $1 AND archive = $2`
	return queryValue[int](ctx, q, query, series, archive)
}

// IsReport tells whether an instance is a report that Akin wrote.
func (q Queries) IsReport(ctx context.Context, uid string) (bool, error) {
	return queryValue[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM reports WHERE sop_instance_uid = $1)`, uid)
}

// DueReports returns a batch of the oldest pending reports of an archive. It leaves out those that wait for a retry,
// and those whose image is still in the spool, as the archive may not hold it yet.
func (q Queries) DueReports(ctx context.Context, archive string, now time.Time) ([]*record.Report, error) {
	const query = selectReports + ` WHERE state = $1 AND archive = $2 AND due_at <= $3
		AND NOT EXISTS (
			SELECT 1 FROM originals o WHERE o.sop_instance_uid = reports.image_uid AND o.archive = reports.archive)
		ORDER BY due_at, id LIMIT 32`
	return queryAll(ctx, q, reportFields, query, record.Pending, archive, now.UnixMilli())
}

// FailedReports returns up to limit of the reports that archives have refused for good, newest first.
func (q Queries) FailedReports(ctx context.Context, archives []string, limit int) ([]*record.Report, error) {
	c := new(conditions)
	c.add("state = ?", record.Failed)
	addOneOf(c, "archive", archives)
	return queryAll(ctx, q, reportFields, selectReports+c.where()+newestFirst("id", limit), c.args...)
}

// OrphanedReports returns up to limit of the reports that were sent to an archive, and whose image is no longer
// in the catalogue, newest first.
func (q Queries) OrphanedReports(ctx context.Context, archive string, limit int) ([]*record.Report, error) {
	const orphaned = ` WHERE state = $1 AND archive = $2
		AND NOT EXISTS (SELECT 1 FROM instances i WHERE i.sop_instance_uid = image_uid AND i.archive = $2)`
	return queryAll(ctx, q, reportFields, selectReports+orphaned+newestFirst("id", limit), record.Sent, archive)
}

// PendingObject returns the bytes of a report, or [record.ErrNotFound] if it is no longer to be sent.
func (q Queries) PendingObject(ctx context.Context, id int64) ([]byte, error) {
	return queryValue[[]byte](ctx, q, `SELECT object FROM reports WHERE id = $1 AND state = $2`, id, record.Pending)
}

// MarkSent records that the archive has a report, even if the report was withdrawn meanwhile.
func (s *Store) MarkSent(ctx context.Context, id int64) error {
	return s.Update(ctx, func(tx *Tx) error {
		if err := tx.adjustSentTotals(ctx, +1, `id = $1 AND state <> $2`, id, record.Sent); err != nil {
			return err
		}
		return tx.exec(ctx, `UPDATE reports SET state = $2, error = '' WHERE id = $1`, id, record.Sent)
	})
}

// MarkRefused records a failed attempt to send a pending report.
// The new state is [record.Failed], or else [record.Pending] with the time of the next attempt.
func (s *Store) MarkRefused(
	ctx context.Context, id int64, state record.DeliveryState, cause string, due time.Time,
) error {
	const statement = `UPDATE reports SET state = $2, error = $3, due_at = $4, attempts = attempts + 1
		WHERE id = $1 AND state = $5`
	return s.exec(ctx, statement, id, state, cause, due.UnixMilli(), record.Pending)
}

// ResendReport makes a report pending again, and resets its standing.
func (tx *Tx) ResendReport(ctx context.Context, id int64) error {
	if err := tx.adjustSentTotals(ctx, -1, `id = $1 AND state = $2`, id, record.Sent); err != nil {
		return err
	}
	const statement = `UPDATE reports SET state = $2, standing = $3, attempts = 0, due_at = 0 WHERE id = $1`
	return tx.exec(ctx, statement, id, record.Pending, record.ImageUnchanged)
}

// WithdrawReport stops one report, which must not have been sent.
func (tx *Tx) WithdrawReport(ctx context.Context, id int64) error {
	return tx.exec(ctx, `UPDATE reports SET state = $2 WHERE id = $1`, id, record.Withdrawn)
}

const withdrawUnsent = `UPDATE reports SET state = $3 WHERE image_uid = $1 AND archive = $2 AND state <> $4`

// WithdrawReports stops all the unsent reports about an image.
func (tx *Tx) WithdrawReports(ctx context.Context, archive, imageUID string) error {
	return tx.exec(ctx, withdrawUnsent, imageUID, archive, record.Withdrawn, record.Sent)
}

// WithdrawTopic stops the unsent reports on one topic about an image.
func (tx *Tx) WithdrawTopic(ctx context.Context, archive, imageUID, topic string) error {
	return tx.exec(ctx, withdrawUnsent+` AND topic = $5`, imageUID, archive, record.Withdrawn, record.Sent, topic)
}

// SetStanding records on all the reports about an image what has become of it.
// It never turns [record.ImageDeleted] into [record.ImageChanged], since the report may still be gone from the archive.
func (tx *Tx) SetStanding(ctx context.Context, archive, imageUID string, s record.Standing) error {
	c := new(conditions)
	assignment := c.bind("standing = ?", s)
	c.add("image_uid = ? AND archive = ?", imageUID, archive)
	if s == record.ImageChanged {
		c.add("standing <> ?", record.ImageDeleted)
	}
	return tx.exec(ctx, `UPDATE reports SET `+assignment+c.where(), c.args...)
}

// ConfirmReport records that a report is true of its image as that is now.
func (tx *Tx) ConfirmReport(ctx context.Context, id int64) error {
	return tx.exec(ctx, `UPDATE reports SET standing = $2 WHERE id = $1`, id, record.ImageUnchanged)
}

// ReassignReports records that the archive has moved an image's sent reports to another patient.
// It drops Akin's copies of their bytes, which name the former patient.
func (tx *Tx) ReassignReports(ctx context.Context, archive, imageUID, patientKey string) error {
	const statement = `UPDATE reports SET patient = $3, object = '' WHERE image_uid = $1 AND archive = $2 AND state = $4`
	return tx.exec(ctx, statement, imageUID, archive, patientKey, record.Sent)
}

// deleteReportsOf removes all the reports about a patient, sent or not.
func (tx *Tx) deleteReportsOf(ctx context.Context, patientKey string) error {
	const sentAboutPatient = `patient = $1 AND state` + unindexed + ` = $2`
	if err := tx.adjustSentTotals(ctx, -1, sentAboutPatient, patientKey, record.Sent); err != nil {
		return err
	}
	return tx.exec(ctx, `DELETE FROM reports WHERE patient = $1`, patientKey)
}

const countReports = `SELECT state, COUNT(*) FROM reports
		WHERE state IN ('pending', 'failed') AND archive = $1 GROUP BY state
	UNION ALL
	SELECT 'sent', total FROM sent_reports WHERE archive = $1`

// ReportCounts counts the pending, failed and sent reports of an archive, by state.
func (q Queries) ReportCounts(ctx context.Context, archive string) (map[string]int, error) {
	return q.queryCounts(ctx, countReports, archive)
}

// adjustSentTotals keeps the table sent_reports right, which has each archive's number of sent reports.
// It must come before each statement that takes reports into the state sent (sign +1) or out of it (sign -1).
// The condition selects those reports.
func (tx *Tx) adjustSentTotals(ctx context.Context, sign int, condition string, args ...any) error {
	const template = `INSERT INTO sent_reports SELECT archive, %d * COUNT(*) FROM reports WHERE %s GROUP BY archive
		ON CONFLICT (archive) DO UPDATE SET total = sent_reports.total + excluded.total`
	return tx.exec(ctx, fmt.Sprintf(template, sign, condition), args...)
}

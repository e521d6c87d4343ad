package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"example.com/akin/sidecar/record"
)

const selectReports = `SELECT id, archive, study_instance_uid, series_instance_uid, sop_instance_uid, sop_class_uid,
	image_uid, pixels, patient, topic, statement, predecessors, standing,
	state, attempts, error, due_at, created_at, length(object) > 0
	FROM reports`

func reportFields(r *record.Report) []any {
	return []any{
		&r.ID, &r.Archive, &r.StudyInstanceUID, &r.SeriesInstanceUID, &r.SOPInstanceUID, &r.SOPClassUID,
		&r.ImageUID, &r.Pixels, &r.Patient, &r.Topic, &r.Statement, asWords{&r.Predecessors}, &r.Standing,
		&r.State, &r.Attempts, &r.Error, asMillis{&r.Due}, asMillis{&r.Created}, &r.HasBytes,
	}
}

// SaveReport stores a report with its encoded object. One that is pending is due at once.
// It takes the place of any report with its UID, as when an archive has given that to another patient.
func (tx *Tx) SaveReport(ctx context.Context, r *record.Report, object []byte) error {
	const thisOneIfSent = `sop_instance_uid = $1 AND archive = $2 AND state` + unindexed + ` = $3`
	if err := tx.adjustSentTotals(ctx, -1, thisOneIfSent, r.SOPInstanceUID, r.Archive, record.Sent); err != nil {
		return err
	}
	const statement = `INSERT INTO reports (
			archive, study_instance_uid, series_instance_uid, sop_instance_uid, sop_class_uid,
			image_uid, patient, topic, statement, predecessors,
			object, state, standing, attempts, error, due_at, created_at, pixels)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, 0, '', $14, $14, $15)
		ON CONFLICT (sop_instance_uid, archive) DO UPDATE SET
			study_instance_uid = $2, series_instance_uid = $3, image_uid = $6, patient = $7,
			object = $11, state = $12, attempts = 0, error = ''`
	args := []any{
		r.Archive, r.StudyInstanceUID, r.SeriesInstanceUID, r.SOPInstanceUID, r.SOPClassUID,
		r.ImageUID, r.Patient, r.Topic, r.Statement, strings.Join(r.Predecessors, " "),
		object, r.State, r.Standing, r.Created.UnixMilli(), r.Pixels,
	}
	if err := tx.exec(ctx, statement, args...); err != nil {
		return err
	}
	return tx.adjustSentTotals(ctx, +1, thisOneIfSent, r.SOPInstanceUID, r.Archive, record.Sent)
}

// ReportsAbout returns all the reports about an image, oldest first.
func (q Queries) ReportsAbout(ctx context.Context, archive, imageUID string) ([]*record.Report, error) {
	const query = selectReports + ` WHERE image_uid = $1 AND archive = $2 ORDER BY id`
	return queryAll(ctx, q, reportFields, query, imageUID, archive)
}

// Report returns the report with a UID, or [record.ErrNotFound].
func (q Queries) Report(ctx context.Context, archive, uid string) (*record.Report, error) {
	return queryOne(ctx, q, reportFields, selectReports+` WHERE sop_instance_uid = $1 AND archive = $2`, uid, archive)
}

// ReportObject returns the bytes of a report.
func (q Queries) ReportObject(ctx context.Context, id int64) ([]byte, error) {
	return queryValue[[]byte](ctx, q, `SELECT object FROM reports WHERE id = $1`, id)
}

// SentReports returns a batch of the reports that an archive is taken to hold, in the order of their IDs from after one.
func (q Queries) SentReports(ctx context.Context, archive string, after int64) ([]*record.Report, error) {
	const sent = ` WHERE id > $1 AND archive` + unindexed + ` = $2 AND state` + unindexed + ` = $3 ORDER BY id LIMIT 256`
	return queryAll(ctx, q, reportFields, selectReports+sent, after, archive, record.Sent)
}

// DueReports returns a batch of the oldest pending reports of an archive. It leaves out those that wait for a retry,
// and those whose image is in the spool and not yet seen to be in the archive.
func (q Queries) DueReports(ctx context.Context, archive string, now time.Time) ([]*record.Report, error) {
	const query = selectReports + ` WHERE state = $1 AND archive = $2 AND due_at <= $3
		AND NOT EXISTS (
			SELECT 1 FROM originals o WHERE o.sop_instance_uid = reports.image_uid AND o.archive = reports.archive
				AND o.clash = '' AND o.held = FALSE)
		ORDER BY due_at, id LIMIT 32`
	return queryAll(ctx, q, reportFields, query, record.Pending, archive, now.UnixMilli())
}

// LatestReportRefusal returns why an archive has refused a report that Akin goes on trying to send, or "".
// It looks only at the reports that are due since a time, and so not through a long queue.
func (q Queries) LatestReportRefusal(ctx context.Context, archive string, dueSince time.Time) (string, error) {
	const query = `SELECT COALESCE((
		SELECT error FROM reports WHERE state = $1 AND archive = $2 AND due_at >= $3 AND attempts > 0
		ORDER BY due_at DESC LIMIT 1), '')`
	return queryValue[string](ctx, q, query, record.Pending, archive, dueSince.UnixMilli())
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

// SetReportState changes the state of a report, and gives the cause if it has failed. A pending one is due at once.
func (tx *Tx) SetReportState(ctx context.Context, id int64, state record.DeliveryState, cause string) error {
	const thisOneIfSent = `id = $1 AND state` + unindexed + ` = $2`
	if err := tx.adjustSentTotals(ctx, -1, thisOneIfSent, id, record.Sent); err != nil {
		return err
	}
	const statement = `UPDATE reports SET state = $2, error = $3, attempts = 0, due_at = 0 WHERE id = $1`
	if err := tx.exec(ctx, statement, id, state, cause); err != nil {
		return err
	}
	return tx.adjustSentTotals(ctx, +1, thisOneIfSent, id, record.Sent)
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

// WithdrawReports stops all the unsent reports about an image.
func (tx *Tx) WithdrawReports(ctx context.Context, archive, imageUID string) error {
	const statement = `UPDATE reports SET state = $3 WHERE image_uid = $1 AND archive = $2 AND state <> $4`
	return tx.exec(ctx, statement, imageUID, archive, record.Withdrawn, record.Sent)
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

// ConfirmReport records that a report is true of its image as that is now, with these pixels.
func (tx *Tx) ConfirmReport(ctx context.Context, id int64, pixels string) error {
	return tx.exec(ctx, `UPDATE reports SET standing = $2, pixels = $3 WHERE id = $1`, id, record.ImageUnchanged, pixels)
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
// The condition selects sent reports, which are taken off before they change (sign -1), and added afterwards (sign +1).
func (tx *Tx) adjustSentTotals(ctx context.Context, sign int, condition string, args ...any) error {
	const template = `INSERT INTO sent_reports SELECT archive, %d * COUNT(*) FROM reports WHERE %s GROUP BY archive
		ON CONFLICT (archive) DO UPDATE SET total = sent_reports.total + excluded.total`
	return tx.exec(ctx, fmt.Sprintf(template, sign, condition), args...)
}

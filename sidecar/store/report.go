package store

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"example.com/akin/plugin/event"
)

// ReportState is how far a report has come.
type ReportState string

// A report is Pending until the archive takes it, or refuses it for good. It is
// Withdrawn if its image is deleted first.
const (
	Pending   ReportState = "pending"
	Sent      ReportState = "sent"
	Failed    ReportState = "failed"
	Withdrawn ReportState = "withdrawn"
)

// Report is an entry of the outbox. Its UID and bytes never change.
type Report struct {
	ID      int64
	Archive string
	// Instance names the report itself.
	event.Instance
	ImageUID, Patient string
	// Topic separates the chains of reports about one image, and Statement is what this one says, in short.
	Topic, Statement string
	PredecessorUID   string

	State    ReportState
	Attempts int
	Error    string
	Created  time.Time
	// Kept tells that Akin still has its bytes.
	Kept bool
}

const selectReports = `SELECT id, archive, study_instance_uid, series_instance_uid, sop_instance_uid, sop_class_uid,
	image_uid, patient, topic, statement, predecessor_uid, state, attempts, error, created_at, length(object) > 0 FROM reports `

func reportFields(r *Report) []any {
	return []any{&r.ID, &r.Archive, &r.StudyInstanceUID, &r.SeriesInstanceUID, &r.SOPInstanceUID, &r.SOPClassUID,
		&r.ImageUID, &r.Patient, &r.Topic, &r.Statement, &r.PredecessorUID, &r.State, &r.Attempts, &r.Error, asMillis{&r.Created}, &r.Kept}
}

// Enqueue puts a report in the outbox.
func (tx *Tx) Enqueue(ctx context.Context, r *Report, object []byte) error {
	return tx.exec(ctx, `INSERT INTO reports (archive, study_instance_uid, series_instance_uid, sop_instance_uid, sop_class_uid,
		image_uid, patient, topic, statement, predecessor_uid, object, state, attempts, error, due_at, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, 0, '', $13, $13)`,
		r.Archive, r.StudyInstanceUID, r.SeriesInstanceUID, r.SOPInstanceUID, r.SOPClassUID,
		r.ImageUID, r.Patient, r.Topic, r.Statement, r.PredecessorUID, object, Pending, r.Created.UnixMilli())
}

// LatestReport returns the last report on one topic about an image, among those in the states given if any are.
func (q Queries) LatestReport(ctx context.Context, archive, imageUID, topic string, states ...ReportState) (*Report, error) {
	c := new(conditions)
	c.add("image_uid = ? AND archive = ? AND topic = ?", imageUID, archive, topic)
	addIn(c, "state"+unindexed, states)
	return first(list(ctx, q, reportFields, selectReports+c.where()+newest("id", 1), c.args...))
}

// ReportsInSeries counts the reports that an archive has been given in a series.
func (q Queries) ReportsInSeries(ctx context.Context, archive, series string) (int, error) {
	return scalar[int](ctx, q, `SELECT COUNT(*) FROM reports WHERE series_instance_uid = $1 AND archive = $2`, series, archive)
}

// IsReport tells whether Akin wrote the instance.
func (q Queries) IsReport(ctx context.Context, uid string) (bool, error) {
	return scalar[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM reports WHERE sop_instance_uid = $1)`, uid)
}

// DueReports returns the oldest pending reports of an archive that wait neither for a
// retry nor for the archive to hold their image.
func (q Queries) DueReports(ctx context.Context, archive string, now time.Time) ([]*Report, error) {
	return list(ctx, q, reportFields, selectReports+`WHERE state = $1 AND archive = $2 AND due_at <= $3
		AND NOT EXISTS (SELECT 1 FROM originals o WHERE o.sop_instance_uid = reports.image_uid AND o.archive = reports.archive)
		ORDER BY due_at, id LIMIT 32`, Pending, archive, now.UnixMilli())
}

// PendingObject returns the bytes of a report, or [ErrNotFound] if it is no longer to be sent.
func (q Queries) PendingObject(ctx context.Context, id int64) ([]byte, error) {
	return scalar[[]byte](ctx, q, `SELECT object FROM reports WHERE id = $1 AND state = $2`, id, Pending)
}

// MarkSent records that the archive has a report, even one withdrawn meanwhile.
func (s *Store) MarkSent(ctx context.Context, id int64) error {
	return s.Update(ctx, func(tx *Tx) error {
		return cmp.Or(
			tx.countSent(ctx, +1, `id = $1 AND state <> $2`, id, Sent),
			tx.exec(ctx, `UPDATE reports SET state = $2, error = '' WHERE id = $1`, id, Sent))
	})
}

// MarkRefused records a failed attempt. The report is then Failed, or Pending until a later time.
func (s *Store) MarkRefused(ctx context.Context, id int64, state ReportState, cause string, due time.Time) error {
	return s.exec(ctx, `UPDATE reports SET state = $2, error = $3, due_at = $4, attempts = attempts + 1
		WHERE id = $1 AND state = $5`, id, state, cause, due.UnixMilli(), Pending)
}

// Resend makes a report pending again.
func (tx *Tx) Resend(ctx context.Context, id int64) error {
	return cmp.Or(
		tx.countSent(ctx, -1, `id = $1 AND state = $2`, id, Sent),
		tx.exec(ctx, `UPDATE reports SET state = $2, attempts = 0, due_at = 0 WHERE id = $1`, id, Pending))
}

// Withdraw stops the unsent reports about an image.
func (tx *Tx) Withdraw(ctx context.Context, archive, imageUID string) error {
	return tx.exec(ctx, `UPDATE reports SET state = $3 WHERE image_uid = $1 AND archive = $2 AND state <> $4`,
		imageUID, archive, Withdrawn, Sent)
}

// Reassign notes that the archive has moved an image's sent reports to another patient, and drops Akin's copies of them.
func (tx *Tx) Reassign(ctx context.Context, archive, imageUID, patient string) error {
	return tx.exec(ctx, `UPDATE reports SET patient = $3, object = '' WHERE image_uid = $1 AND archive = $2 AND state = $4`,
		imageUID, archive, patient, Sent)
}

// countSent must come before each change that takes reports into the state [Sent] (+1) or out of it (-1).
func (tx *Tx) countSent(ctx context.Context, sign int, which string, args ...any) error {
	return tx.exec(ctx, fmt.Sprintf(`INSERT INTO sent_reports SELECT archive, %d * COUNT(*) FROM reports WHERE %s GROUP BY archive
		ON CONFLICT (archive) DO UPDATE SET total = sent_reports.total + excluded.total`, sign, which), args...)
}

const countReports = `SELECT state, COUNT(*) FROM reports WHERE state IN ('pending', 'failed') AND archive = $1 GROUP BY state
	UNION ALL SELECT 'sent', total FROM sent_reports WHERE archive = $1`

// ReportCounts counts the pending, failed and sent reports of an archive, by state.
func (q Queries) ReportCounts(ctx context.Context, archive string) (map[string]int, error) {
	return q.counts(ctx, countReports, archive)
}

// FailedReports returns the reports that archives have refused for good, newest first.
func (q Queries) FailedReports(ctx context.Context, archives []string, limit int) ([]*Report, error) {
	c := new(conditions)
	c.add("state = ?", Failed)
	addIn(c, "archive", archives)
	return list(ctx, q, reportFields, selectReports+c.where()+newest("id", limit), c.args...)
}

// WithdrawReport stops one report that has not been sent.
func (tx *Tx) WithdrawReport(ctx context.Context, id int64) error {
	return tx.exec(ctx, `UPDATE reports SET state = $2 WHERE id = $1`, id, Withdrawn)
}

// OrphanedReports returns up to limit of the reports sent to an archive whose image is no longer in the catalogue, newest first.
func (q Queries) OrphanedReports(ctx context.Context, archive string, limit int) ([]*Report, error) {
	return list(ctx, q, reportFields, selectReports+`WHERE state = $1 AND archive = $2 AND NOT EXISTS
		(SELECT 1 FROM instances i WHERE i.sop_instance_uid = image_uid AND i.archive = $2)`+newest("id", limit), Sent, archive)
}

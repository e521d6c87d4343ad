package store

import (
	"context"
	"time"

	"example.com/akin/sidecar/record"
)

// The column work holds the Task.
const refusalColumns = `archive, subject, outcome, cause, work, at, details`

func refusalFields(r *record.Refusal) []any {
	return []any{&r.Archive, &r.Subject, &r.Outcome, &r.Cause, asJSON{&r.Task}, asMillis{&r.At}, asJSON{&r.Details}}
}

// refusalValues returns the arguments of insertRefusal, with the present time.
func refusalValues(r record.Refusal) []any {
	patientKey := ""
	if r.Details != nil {
		patientKey = r.Details.PatientKey()
	}
	now := time.Now().UnixMilli()
	return []any{r.Archive, r.Subject, r.Outcome, r.Cause, asJSON{r.Task}, now, asJSON{r.Details}, patientKey}
}

const (
	insertRefusal = `INSERT INTO refusals (` + refusalColumns + `, patient) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`
	saveRefusal   = insertRefusal + `
	ON CONFLICT (subject, archive) DO UPDATE SET outcome = $3, cause = $4, work = $5, at = $6, details = $7, patient = $8
	WHERE refusals.outcome <> 'dismissed' OR refusals.cause <> $4`

	// refusalReason is the expression by which skipped objects are counted and selected.
	refusalReason = `CASE outcome WHEN 'dismissed' THEN '` + record.DismissedReason + `' ELSE cause END`
)

// SaveRefusal records a refusal with the present time, in place of any earlier one with its archive and subject.
// One that was dismissed stays so, as long as its cause is the same.
func (s *Store) SaveRefusal(ctx context.Context, r record.Refusal) error {
	return s.Update(ctx, func(tx *Tx) error {
		if r.Details != nil {
			// The check is within the transaction, so that no details slip in while their patient is being forgotten.
			forgotten, err := tx.Forgotten(ctx, r.Archive, r.Subject, r.Details.PatientKey())
			if err != nil {
				return err
			}
			if forgotten {
				r.Details = nil
			}
		}
		return tx.exec(ctx, saveRefusal, refusalValues(r)...)
	})
}

// ChangeOutcome gives the selected refusals another outcome, and returns how many there were.
func (s *Store) ChangeOutcome(ctx context.Context, selection record.RefusalSelection, to record.Outcome) (int, error) {
	c := refusalConditions(selection)
	statement := `UPDATE refusals SET ` + c.bind("outcome = ?", to) + c.where()
	changed, err := s.execCount(ctx, statement, c.args...)
	return int(changed), err
}

// AddRefusals records refusals in one transaction. It leaves alone any earlier one with the same archive and subject.
func (s *Store) AddRefusals(ctx context.Context, refusals []record.Refusal) error {
	if len(refusals) == 0 {
		return nil
	}
	return s.Update(ctx, func(tx *Tx) error {
		const statement = insertRefusal + ` ON CONFLICT DO NOTHING`
		for _, r := range refusals {
			if err := tx.exec(ctx, statement, refusalValues(r)...); err != nil {
				return err
			}
		}
		return nil
	})
}

// AddFailure records a refusal, unless its subject is on the list of failures already. It tells whether it did.
func (tx *Tx) AddFailure(ctx context.Context, r record.Refusal) (added bool, err error) {
	selection := record.RefusalSelection{
		Archives: []string{r.Archive},
		Subject:  r.Subject,
		Outcomes: []record.Outcome{record.DeadLetter, record.Damaged},
	}
	listed, err := tx.Refusals(ctx, selection, 1)
	if err != nil || len(listed) > 0 {
		return false, err
	}
	return true, tx.exec(ctx, saveRefusal, refusalValues(r)...)
}

// clearDamage takes an image off the list of damaged working copies.
func (tx *Tx) clearDamage(ctx context.Context, i *record.Instance) error {
	const statement = `DELETE FROM refusals WHERE subject = $1 AND archive = $2 AND outcome = $3`
	return tx.exec(ctx, statement, i.SOPInstanceUID, i.Archive, record.Damaged)
}

// ClearRefusal removes a refusal, if there is one.
func (s *Store) ClearRefusal(ctx context.Context, archive, subject string) error {
	// There is nearly always none, and reading first then saves the wait for a transaction.
	found, err := s.Refusals(ctx, record.RefusalSelection{Archives: []string{archive}, Subject: subject}, 1)
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return nil
	}
	return s.exec(ctx, `DELETE FROM refusals WHERE subject = $1 AND archive = $2`, subject, archive)
}

// DeleteScreened removes the refusals of the objects that were screened before a time.
func (s *Store) DeleteScreened(ctx context.Context, before time.Time) error {
	return s.exec(ctx, `DELETE FROM refusals WHERE outcome = $1 AND at < $2`, record.Screened, before.UnixMilli())
}

// deleteRefusalsOf removes the refusals that have details of a patient.
func (tx *Tx) deleteRefusalsOf(ctx context.Context, patientKey string) error {
	return tx.exec(ctx, `DELETE FROM refusals WHERE patient = $1`, patientKey)
}

func refusalConditions(s record.RefusalSelection) *conditions {
	c := new(conditions)
	addOneOf(c, "archive", s.Archives)
	addOneOf(c, "outcome", s.Outcomes)
	addIfSet(c, "subject = ?", s.Subject)
	addIfSet(c, refusalReason+" = ?", s.Reason)
	return c
}

// RefusalReasons counts the selected refusals by reason. It returns up to limit reasons, the commonest first.
func (q Queries) RefusalReasons(
	ctx context.Context, s record.RefusalSelection, limit int,
) ([]*record.ReasonCount, error) {
	c := refusalConditions(s)
	query := `SELECT ` + refusalReason + ` AS reason, COUNT(*) AS total FROM refusals` + c.where() +
		c.bind(` GROUP BY reason ORDER BY total DESC, reason LIMIT ?`, limit)
	fields := func(r *record.ReasonCount) []any { return []any{&r.Reason, &r.Count} }
	return queryAll(ctx, q, fields, query, c.args...)
}

// Refusals returns up to limit of the selected refusals, newest first.
func (q Queries) Refusals(ctx context.Context, s record.RefusalSelection, limit int) ([]*record.Refusal, error) {
	c := refusalConditions(s)
	query := `SELECT ` + refusalColumns + ` FROM refusals` + c.where() + newestFirst("at", limit)
	return queryAll(ctx, q, refusalFields, query, c.args...)
}

// SkipsAfter returns up to limit of an archive's skipped and screened objects whose subjects follow one, in that order.
func (q Queries) SkipsAfter(ctx context.Context, archive, subject string, limit int) ([]*record.Refusal, error) {
	const query = `SELECT ` + refusalColumns + ` FROM refusals
		WHERE subject > $1 AND archive = $2 AND outcome IN ($3, $4) ORDER BY subject LIMIT $5`
	return queryAll(ctx, q, refusalFields, query, subject, archive, record.Skipped, record.Screened, limit)
}

// RefusalCounts counts the refusals of an archive, by outcome.
func (q Queries) RefusalCounts(ctx context.Context, archive string) (map[string]int, error) {
	return q.queryCounts(ctx, `SELECT outcome, COUNT(*) FROM refusals WHERE archive = $1 GROUP BY outcome`, archive)
}

// ClearSkips removes the refusals of skipped and screened objects whose cause has any of some phrases.
func (s *Store) ClearSkips(ctx context.Context, causes []string) error {
	for _, cause := range causes {
		const statement = `DELETE FROM refusals WHERE outcome IN ($1, $2) AND cause LIKE $3`
		if err := s.exec(ctx, statement, record.Skipped, record.Screened, "%"+cause+"%"); err != nil {
			return err
		}
	}
	return nil
}

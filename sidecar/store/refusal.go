package store

import (
	"context"
	"time"

	"example.com/akin/plugin/event"
)

// Outcome is why something was not indexed.
type Outcome string

const (
	// Screened objects were not fetched, since the event told that Akin has no use for them.
	// There is one for every CT slice, so they are forgotten after a time.
	Screened Outcome = "screened"
	// Skipped objects were fetched, and are not for Akin.
	Skipped Outcome = "skipped"
	// Broken is a dead letter: an event or an object that could not be handled.
	Broken Outcome = "failed"
)

// Work is an event as the pipeline handles it.
type Work struct {
	Kind event.Kind `json:"kind"`
	event.Instance
	Live bool `json:"live"`
	// Heard is when its event was published, and zero for what a listing found.
	Heard time.Time `json:"heard,omitzero"`
}

// Refusal records something that was heard of and not indexed.
type Refusal struct {
	Archive string
	// Subject is the instance's UID, or else names the event or the file.
	Subject string
	Outcome Outcome
	Cause   string
	// Work is what to try again, or nil if trying again cannot help.
	Work *Work
	At   time.Time
}

const selectRefusals = `SELECT archive, subject, outcome, cause, work, at FROM refusals`

func refusalFields(r *Refusal) []any {
	return []any{&r.Archive, &r.Subject, &r.Outcome, &r.Cause, asJSON{&r.Work}, asMillis{&r.At}}
}

// Refuse records a refusal, in place of any earlier one with its subject.
func (s *Store) Refuse(ctx context.Context, r Refusal) error {
	return s.exec(ctx, `INSERT INTO refusals VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (subject, archive) DO UPDATE SET outcome = $3, cause = $4, work = $5, at = $6`,
		r.Archive, r.Subject, r.Outcome, r.Cause, asJSON{r.Work}, time.Now().UnixMilli())
}

// ClearRefusal forgets a refusal, if there is one.
func (s *Store) ClearRefusal(ctx context.Context, archive, subject string) error {
	found, err := s.Refusals(ctx, RefusalSelection{Archives: []string{archive}, Subject: subject}, 1)
	if len(found) == 0 { // nearly always, and then there is no need to wait for the writer
		return err
	}
	return s.exec(ctx, `DELETE FROM refusals WHERE subject = $1 AND archive = $2`, subject, archive)
}

// ForgetScreened removes the records of objects screened before a time.
func (s *Store) ForgetScreened(ctx context.Context, before time.Time) error {
	return s.exec(ctx, `DELETE FROM refusals WHERE outcome = $1 AND at < $2`, Screened, before.UnixMilli())
}

// RefusalSelection picks refusals. A zero field lets everything through.
type RefusalSelection struct {
	Archives []string
	Outcomes []Outcome
	Subject  string
}

// Refusals returns up to limit refusals, newest first.
func (q Queries) Refusals(ctx context.Context, s RefusalSelection, limit int) ([]*Refusal, error) {
	c := new(conditions)
	addIn(c, "archive", s.Archives)
	addIn(c, "outcome", s.Outcomes)
	addIf(c, "subject = ?", s.Subject)
	return list(ctx, q, refusalFields, selectRefusals+c.where()+newest("at", limit), c.args...)
}

// RefusalCounts counts the refusals of an archive by outcome.
func (q Queries) RefusalCounts(ctx context.Context, archive string) (map[string]int, error) {
	return q.counts(ctx, `SELECT outcome, COUNT(*) FROM refusals WHERE archive = $1 GROUP BY outcome`, archive)
}

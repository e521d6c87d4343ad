// Package rankings learns, from each finding that radiographs have, a ranking for the search parameter like.
//
// One node learns them in the background and stores them in the database, from which every node reads them. A caller's
// ranking is learnt only from the archives that the caller may see. The package relevance has the method.
package rankings

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"example.com/akin/features/radiograph"
	"example.com/akin/features/relevance"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// ErrLearning tells that a ranking is not ready yet.
const ErrLearning = record.Conflict("the ranking by that finding is being learnt; try again in a few seconds")

// NotOffered is the error of a search by a finding that has no ranking worth offering. It says why.
type NotOffered string

func (n NotOffered) Error() string { return string(n) }

// Parts is what rankings are learnt from, and kept in.
type Parts struct {
	Catalogue   *catalogue.Catalogue
	Radiographs *radiographs.Radiographs
	Store       *store.Store
	Priority    *background.Priority
	Log         *slog.Logger
}

// Rankings is safe for concurrent use.
type Rankings struct {
	parts  Parts
	loaded loadedRankings
}

// New returns the rankings of an installation. None is learnt until [Rankings.Run] or [Rankings.Learn].
func New(parts Parts) *Rankings { return &Rankings{parts: parts} }

// Status is how far the ranking by one finding is, for the callers who see certain archives.
type Status struct {
	Name string
	// Outcome is nil while the ranking is being learnt.
	Outcome *record.RankingOutcome

	id int64
}

// Offered tells whether searches may use the ranking.
func (s Status) Offered() bool { return s.Outcome != nil && s.Outcome.Verdict == relevance.Better }

// Reason says why a ranking is not offered. It is "" for one that is offered, or is being learnt.
func (s Status) Reason() string {
	if s.Outcome == nil {
		return ""
	}
	switch s.Outcome.Verdict {
	case relevance.TooFew:
		return fmt.Sprintf("fewer than %d patients have a radiograph with it", relevance.MinPatients)
	case relevance.RepeatsBodyPart:
		return "it says little more than the body part, which the plain search already finds"
	case relevance.NoBetter:
		const format = "on held-out patients it does not clearly beat the plain search (kappa %.2f against %.2f)"
		return fmt.Sprintf(format, s.Outcome.Kappa, s.Outcome.PlainKappa)
	}
	return ""
}

// List returns the status of each finding that has numbers or categories in some archives. Nil stands for all archives.
// Those rankings are learnt from then on, if they were not before.
func (r *Rankings) List(ctx context.Context, archives []string) ([]Status, error) {
	tallies, err := r.parts.Store.FindingTallies(ctx, "", archives)
	if err != nil {
		return nil, err
	}
	statuses := make([]Status, len(tallies))
	for n, tally := range tallies {
		statuses[n], err = r.statusOf(ctx, tally)
		if err != nil {
			return nil, err
		}
	}
	return statuses, nil
}

// Get returns the ranking by a finding in some archives, or else [ErrLearning] or a [NotOffered].
func (r *Rankings) Get(ctx context.Context, name string, archives []string) (*relevance.Ranking, Status, error) {
	tally, err := r.tallyOf(ctx, name, archives)
	if err != nil {
		return nil, Status{}, err
	}
	status, err := r.statusOf(ctx, tally)
	switch {
	case err != nil:
		return nil, status, err
	case status.Outcome == nil:
		return nil, status, ErrLearning
	case !status.Offered():
		return nil, status, notOffered(name, status.Reason())
	}
	ranking, err := r.loaded.get(ctx, r.parts.Store, status)
	return ranking, status, err
}

func notOffered(name, reason string) NotOffered {
	return NotOffered(fmt.Sprintf("no ranking by %.64q is offered: %s", name, reason))
}

// tallyOf returns a [NotOffered] for a name that the archives do not have, whether or not others have it.
func (r *Rankings) tallyOf(ctx context.Context, name string, archives []string) (*record.FindingTally, error) {
	tallies, err := r.parts.Store.FindingTallies(ctx, name, archives)
	if err != nil {
		return nil, err
	}
	if name == "" || len(tallies) == 0 {
		return nil, notOffered(name, "no radiograph has a number or a category of that name")
	}
	return tallies[0], nil
}

func (r *Rankings) statusOf(ctx context.Context, tally *record.FindingTally) (Status, error) {
	if hasTooFew(tally) {
		_, count := tally.Commonest()
		evaluation := relevance.Evaluation{Verdict: relevance.TooFew, Cases: count}
		return Status{Name: tally.Name, Outcome: &record.RankingOutcome{Evaluation: evaluation}}, nil
	}
	ranking, err := r.ask(ctx, tally)
	if err != nil {
		return Status{}, err
	}
	status := Status{Name: tally.Name, id: ranking.ID}
	if r.stillHolds(ranking.Outcome, tally) {
		status.Outcome = ranking.Outcome
	}
	return status, nil
}

func hasTooFew(tally *record.FindingTally) bool {
	_, count := tally.Commonest()
	return count < relevance.MinPatients
}

// ask returns the record of a ranking, and notes that it is wanted. It writes at most once a day.
func (r *Rankings) ask(ctx context.Context, tally *record.FindingTally) (*record.Ranking, error) {
	const day = 24 * time.Hour
	ranking, err := r.parts.Store.Ranking(ctx, tally.Name, tally.Archives)
	isNew := errors.Is(err, record.ErrNotFound)
	if isNew || (err == nil && time.Since(ranking.AskedAt) > day) {
		return r.parts.Store.AskForRanking(ctx, tally.Name, tally.Archives)
	}
	return ranking, err
}

// stillHolds tells whether an outcome may be used until the next is learnt. It may while few values have changed.
func (r *Rankings) stillHolds(outcome *record.RankingOutcome, tally *record.FindingTally) bool {
	const imagesPerChange = 10
	if outcome == nil || outcome.Format != r.format() {
		return false
	}
	_, count := tally.Commonest()
	return imagesPerChange*(tally.Changes-outcome.Changes) <= int64(count)
}

// format is the present [record.RankingOutcome.Format].
func (r *Rankings) format() string {
	return fmt.Sprintf("%d %d %s", relevance.Version, radiograph.SignatureVersion, r.parts.Radiographs.Versions().Encoder)
}

package rankings

import (
	"context"
	"time"

	"example.com/akin/features/relevance"
	"example.com/akin/sidecar/record"
)

// Learn brings the ranking by one finding in some archives up to date, without waiting for [Rankings.Run].
func (r *Rankings) Learn(ctx context.Context, name string, archives []string) error {
	tally, err := r.tallyOf(ctx, name, archives)
	if err != nil {
		return err
	}
	ranking, err := r.ask(ctx, tally)
	if err != nil {
		return err
	}
	return r.update(ctx, ranking, tally, mirrorImages{})
}

// update learns a ranking, unless its examples are those that it was last learnt from.
//
// The record must have been read before the examples are. Forgetting a patient removes their images first and then
// every record, so a ranking that has seen those images can no longer be saved.
func (r *Rankings) update(
	ctx context.Context, ranking *record.Ranking, tally *record.FindingTally, mirrors mirrorImages,
) error {
	sample, err := r.drawSample(ctx, tally)
	if err != nil {
		return err
	}
	outcome := record.RankingOutcome{Format: r.format(), Examples: digestOf(sample), Changes: tally.Changes}

	previous := ranking.Outcome
	if previous != nil && previous.Format == outcome.Format && previous.Examples == outcome.Examples {
		if previous.Changes == outcome.Changes {
			return nil
		}
		previous.Changes = outcome.Changes
		return r.parts.Store.SaveRankingOutcome(ctx, ranking)
	}

	examples, err := r.readExamples(ctx, sample, mirrors)
	if err != nil {
		return err
	}
	learnt, evaluation, err := relevance.Learn(r.parts.Priority.BehindSearches(ctx), examples)
	if err != nil {
		return err
	}
	var weights []byte
	if learnt != nil {
		weights, err = learnt.MarshalBinary()
		if err != nil {
			return err
		}
	}
	outcome.Evaluation = evaluation
	outcome.LearntAt = time.Now().UTC()
	ranking.Outcome = &outcome
	r.parts.Log.Info("learnt a ranking", "finding", tally.Name, "cases", evaluation.Cases, "verdict", evaluation.Verdict)
	return r.parts.Store.SaveRanking(ctx, ranking, weights)
}

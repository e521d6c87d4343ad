package radiographs

import (
	"context"
	"slices"

	"example.com/akin/features/relevance"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/record"
)

// rankByRelevance ranks the cases that look like a query by a finding, by the cases that a person has marked, or by both.
// The distance of each is the sum of its costs.
func (r *Radiographs) rankByRelevance(ctx context.Context, from *queryImage, q record.Query) ([]ranked, error) {
	feedback, err := r.feedbackOf(ctx, q, from.signature.Versions)
	if err != nil {
		return nil, err
	}
	key := feedback.Key(from.signature.Signature.Key)
	ids, err := r.parts.Index.Nearest(ctx, &key, q.Filter, max(relevance.Shortlist, 3*q.K))
	if err != nil {
		return nil, err
	}
	candidates, err := r.casesOf(ctx, ids, from.signature.Versions)
	if err != nil {
		return nil, err
	}

	query := from.signature.Case
	costs := [][]float64{relevance.Remoteness(tagger.Rerank(query, candidates))}
	if q.Like != nil {
		costs = append(costs, q.Like.Costs(query, from.patients, candidates))
	}
	if !feedback.Empty() {
		byFeedback, err := feedback.Costs(ctx, query, candidates)
		if err != nil {
			return nil, err
		}
		costs = append(costs, byFeedback)
	}

	ranking := make([]ranked, len(ids))
	for n, id := range ids {
		ranking[n].id = id
		for _, cost := range costs {
			ranking[n].distance += cost[n]
		}
	}
	slices.SortStableFunc(ranking, nearerFirst)
	return ranking, nil
}

func (r *Radiographs) feedbackOf(
	ctx context.Context, q record.Query, versions record.Versions,
) (relevance.Feedback, error) {
	var ids []int64
	for _, i := range slices.Concat(q.More, q.Less) {
		if err := r.refreshSignature(ctx, i); err != nil {
			return relevance.Feedback{}, err
		}
		ids = append(ids, i.ID)
	}
	if ids == nil {
		return relevance.Feedback{}, nil
	}
	marked, err := r.casesOf(ctx, ids, versions)
	if err != nil {
		return relevance.Feedback{}, err
	}
	return relevance.Feedback{Wanted: marked[:len(q.More)], Unwanted: marked[len(q.More):]}, nil
}

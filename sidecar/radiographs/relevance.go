package radiographs

import (
	"context"
	"slices"

	"example.com/akin/features/relevance"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/record"
)

// boxWeight is the cost of each standard deviation of the distances within a box, beside the other costs.
const boxWeight = 0.5

// rankByRelevance ranks the cases that look like a query by a finding, by the marked cases, or by both.
// The distance of each is the sum of its costs, which include that of any box.
func (r *Radiographs) rankByRelevance(ctx context.Context, from *queryImage, q record.Query) ([]ranked, error) {
	feedback, err := r.feedbackOf(ctx, q, from.signature.Versions)
	if err != nil {
		return nil, err
	}
	ranking, err := r.shortlistForRelevance(ctx, from, feedback, q)
	if err != nil {
		return nil, err
	}
	ids := make([]int64, len(ranking))
	withinBox := make([]float64, len(ranking))
	for n, candidate := range ranking {
		ids[n] = candidate.id
		withinBox[n] = candidate.distance
	}
	candidates, err := r.casesOf(ctx, ids, from.signature.Versions)
	if err != nil {
		return nil, err
	}

	query := from.signature.Case
	var costs [][]float64
	if from.box == nil {
		costs = append(costs, relevance.Remoteness(tagger.Rerank(query, candidates)))
	} else {
		costs = append(costs, relevance.Remoteness(from.box.wholeDistances(candidates)))
		costs = append(costs, relevance.Standardised(withinBox, boxWeight))
	}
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

	for n := range ranking {
		ranking[n].distance = 0
		for _, cost := range costs {
			ranking[n].distance += cost[n]
		}
	}
	slices.SortStableFunc(ranking, nearerFirst)
	return ranking, nil
}

// shortlistForRelevance returns the candidates. With a box, each has its place and its distance within that.
func (r *Radiographs) shortlistForRelevance(
	ctx context.Context, from *queryImage, feedback relevance.Feedback, q record.Query,
) ([]ranked, error) {
	if from.box != nil {
		return r.rankWithinBox(ctx, from.box, q)
	}
	key := feedback.Key(from.signature.Signature.Key)
	ids, err := r.parts.Index.Nearest(ctx, &key, q.Filter, max(relevance.Shortlist, 3*q.K))
	shortlist := make([]ranked, len(ids))
	for n, id := range ids {
		shortlist[n].id = id
	}
	return shortlist, err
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

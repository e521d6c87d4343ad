package api

import (
	"context"

	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/record"
)

func (c *call) searchByStoredRadiograph(ctx context.Context, i *record.Instance, query parsedQuery) (*Results, error) {
	if err := refuseCervigramParameters(query, record.Radiograph); err != nil {
		return nil, err
	}
	like, err := c.addRelevance(ctx, &query)
	if err != nil {
		return nil, err
	}
	matches, err := c.Radiographs.Similar(ctx, i, query.Query)
	if err != nil {
		return nil, err
	}
	return c.presentRadiographMatches(matches, like), nil
}

func (c *call) searchByUploadedRadiograph(ctx context.Context, img *record.Image, query parsedQuery) (*Results, error) {
	if err := refuseCervigramParameters(query, record.Radiograph); err != nil {
		return nil, err
	}
	like, err := c.addRelevance(ctx, &query)
	if err != nil {
		return nil, err
	}
	matches, tagging, err := c.Radiographs.Search(ctx, img, query.Query)
	if err != nil {
		return nil, err
	}
	out := c.presentRadiographMatches(matches, like)
	uploaded := &record.Instance{Tagging: tagging}
	out.Annotation = c.presentAnnotation(uploaded)
	if err := c.addNeighbours(ctx, out.Annotation, uploaded); err != nil {
		return nil, err
	}
	return out, nil
}

func (c *call) presentRadiographMatches(matches []radiographs.Match, like *Ranking) *Results {
	out := &Results{Results: []Result{}, Like: like}
	for _, match := range matches {
		result := Result{Summary: c.presentSummary(match.Image), Distance: match.Distance, Box: presentBox(match)}
		out.Results = append(out.Results, result)
	}
	return out
}

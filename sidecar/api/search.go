package api

import (
	"context"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/store"
)

func (s *server) searchRoutes() {
	handle(s, operation{id: "similar", route: "GET " + instancePath + "/similar", role: access.Reader,
		summary: "Find the cases that look like a stored image"}, (*call).similar)
	handle(s, operation{id: "search", route: "POST " + Prefix + "/search", role: access.Reader,
		summary: "Find the cases that look like an uploaded image, which is not stored", consumes: imageTypes}, (*call).search)
}

// Query are the parameters of a search.
type Query struct {
	Filters
	K          int      `query:"k" minimum:"1" maximum:"100" default:"10" doc:"How many results"`
	Archive    []string `query:"archive" doc:"The archives to search"`
	OwnPatient bool     `query:"own_patient" doc:"Let the query's own patient be among the results"`
}

func (c *call) query(in Query) (catalogue.Query, error) {
	filter, err := c.filter(in.Filters, in.Archive)
	return catalogue.Query{K: in.K, Filter: filter, OwnPatient: in.OwnPatient}, err
}

// Results are similar cases, nearest first.
type Results struct {
	Results    []Result    `json:"results"`
	Annotation *Annotation `json:"annotation,omitempty" doc:"The tag of an uploaded image, if there is a model"`
}

// Result is a similar case.
type Result struct {
	Summary
	Distance float64 `json:"distance" doc:"0 for the same picture"`
}

func (c *call) results(matches []catalogue.Match) *Results {
	out := &Results{Results: []Result{}}
	for _, m := range matches {
		out.Results = append(out.Results, Result{c.summary(m.Instance), m.Distance})
	}
	return out
}

type similarInput struct {
	UID    string `path:"sop_instance_uid" maxLength:"64"`
	HeldBy string `query:"held_by" doc:"Chooses the query where two archives hold it"`
	Query
}

func (c *call) similar(ctx context.Context, in *similarInput) (*Results, error) {
	query, err := c.query(in.Query)
	if err != nil {
		return nil, err
	}
	i, err := c.find(ctx, Named{in.UID, in.HeldBy})
	if err != nil {
		return nil, err
	}
	matches, err := c.Catalogue.Similar(ctx, i, query)
	return c.results(matches), err
}

type searchInput struct {
	Upload
	Query
}

func (c *call) search(ctx context.Context, in *searchInput) (*Results, error) {
	query, err := c.query(in.Query)
	if err != nil {
		return nil, err
	}
	img, err := c.image(&in.Upload)
	if err != nil {
		return nil, err
	}
	matches, tagging, err := c.Catalogue.Search(ctx, img, query)
	if err != nil {
		return nil, err
	}
	out := c.results(matches)
	out.Annotation = c.annotation(&store.Instance{Tagging: tagging})
	return out, c.support(ctx, out.Annotation, tagging)
}

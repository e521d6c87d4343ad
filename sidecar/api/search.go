package api

import (
	"cmp"
	"context"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/colposcopy"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

func (s *server) searchRoutes() {
	handle(s, operation{id: "similar", route: "GET " + instancePath + "/similar", role: access.Reader,
		summary: "Find the cases that look like a stored image"}, (*call).similar)
	handle(s, operation{id: "search", route: "POST " + Prefix + "/search", role: access.Reader,
		summary: "Find the cases that look like an uploaded image, a marked region or words; nothing is stored", consumes: imageTypes}, (*call).search)
}

// Query are the parameters of a search.
type Query struct {
	Filters
	LesionQuery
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
	Query      *Compared   `json:"query,omitempty" doc:"Only for cervigrams"`
}

// Result is a similar case.
type Result struct {
	Summary
	Distance  float64           `json:"distance" doc:"0 for the same picture"`
	Cervigram *Cervigram        `json:"cervigram,omitempty"`
	Cues      *cervigram.Cues   `json:"cues,omitempty" doc:"The distance by each cue, weighted or not"`
	Matches   []cervigram.Match `json:"matches,omitempty" doc:"The pairs of the query's and the case's regions, as indices from 0"`
}

func (c *call) results(matches []catalogue.Match) *Results {
	out := &Results{Results: []Result{}}
	for _, m := range matches {
		out.Results = append(out.Results, Result{Summary: c.summary(m.Instance), Distance: m.Distance})
	}
	return out
}

type similarInput struct {
	UID     string `path:"sop_instance_uid" maxLength:"64"`
	HeldBy  string `query:"held_by" doc:"Chooses the query where two archives hold it"`
	Marking int64  `query:"marking" minimum:"0" doc:"The ID of a cervigram's marking; by default the caller's own, or else the newest"`
	Query
}

func (c *call) similar(ctx context.Context, in *similarInput) (*Results, error) {
	return c.searchStored(ctx, Named{in.UID, in.HeldBy}, nil, in.Marking, in.Query)
}

func (c *call) searchStored(ctx context.Context, name Named, drawn *cervigram.Marking, id int64, in Query) (*Results, error) {
	query, err := c.query(in)
	if err != nil {
		return nil, err
	}
	i, err := c.find(ctx, name)
	if err != nil {
		return nil, err
	}
	if i.Kind == intake.Cervigram || drawn != nil || id != 0 {
		author, err := c.ownName()
		if err != nil {
			return nil, err
		}
		probe, err := c.clinic().Stored(ctx, i, drawn, id, author)
		if err != nil {
			return nil, err
		}
		return c.lesions(ctx, probe, in)
	}
	if err := in.forRadiograph(); err != nil {
		return nil, err
	}
	matches, err := c.Catalogue.Similar(ctx, i, query)
	return c.results(matches), err
}

type searchInput struct {
	Upload
	Claim
	Query
}

func (c *call) search(ctx context.Context, in *searchInput) (*Results, error) {
	query, err := c.query(in.Query)
	if err != nil {
		return nil, err
	}
	sent, err := c.receive(ctx, &in.Upload)
	switch {
	case err != nil:
		return nil, err
	case sent.Image == nil && sent.Words == "":
		return c.searchStored(ctx, Named{sent.UID, sent.HeldBy}, sent.marking, 0, in.Query)
	case sent.Image == nil && sent.UID == "" && sent.marking == nil:
		return c.lesions(ctx, &colposcopy.Probe{Words: sent.Words}, in.Query)
	}
	img, stage, err := c.claimed(sent, in.Claim, intake.Guess)
	if err != nil {
		return nil, err
	}
	if img.Kind == intake.Cervigram {
		img.Stage = *cmp.Or(stage, &img.Stage)
		probe, err := c.clinic().Uploaded(img, sent.marking)
		if err != nil {
			return nil, err
		}
		return c.lesions(ctx, probe, in.Query)
	}
	if err := in.forRadiograph(); err != nil {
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

package api

import (
	"context"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/record"
)

func (s *server) priorRoutes() {
	handle(s, withSentences((*call).listPriors), operation{
		id:      "list-priors",
		route:   "GET " + instancePath + "/priors",
		summary: "List the patient's earlier radiographs of the same body part, and the rest of the study",
		role:    access.Reader,
	})
}

// Priors are the images with which a reader compares a radiograph.
type Priors struct {
	Priors []Prior   `json:"priors" doc:"Best first: the same side, then the same view, then the latest"`
	Total  int       `json:"total" doc:"How many priors there are, whatever the limit"`
	Study  []Summary `json:"study" doc:"The other radiographs of the image's own study"`
}

// Prior is an image of the same patient and body part, from a study that is not known to be later.
type Prior struct {
	Summary
	Side    string `json:"side" enum:"same,unknown,other" doc:"It is same for a body part that has no side"`
	View    string `json:"view" enum:"same,unknown,other" doc:"Compares kinds of view, so PA and AP are the same"`
	Earlier bool   `json:"earlier" doc:"False if the dates and times do not tell which study came first"`
	Like    bool   `json:"like" doc:"It is earlier, and shows the same thing on the same side in the same view"`
}

// likenessNames has the API's word for each likeness.
var likenessNames = map[radiographs.Likeness]string{
	radiographs.Same:      "same",
	radiographs.Unstated:  "unknown",
	radiographs.Different: "other",
}

type priorsInput struct {
	NamedImage
	Limit int `query:"limit" minimum:"1" maximum:"500" default:"12" doc:"The most priors to list"`
}

func (c *call) listPriors(ctx context.Context, in *priorsInput) (*Priors, error) {
	i, err := c.findToRead(ctx, in.NamedImage)
	if err != nil {
		return nil, err
	}
	visible := c.Narrow(record.Filter{})
	priors, err := c.Radiographs.Priors(ctx, i, visible)
	if err != nil {
		return nil, err
	}
	restOfStudy, err := c.Radiographs.RestOfStudy(ctx, i, visible)
	if err != nil {
		return nil, err
	}

	out := &Priors{Priors: []Prior{}, Total: len(priors), Study: []Summary{}}
	for _, prior := range priors[:min(len(priors), in.Limit)] {
		out.Priors = append(out.Priors, Prior{
			Summary: c.presentSummary(prior.Image),
			Side:    likenessNames[prior.Side],
			View:    likenessNames[prior.View],
			Earlier: prior.Earlier,
			Like:    prior.IsLike(),
		})
	}
	for _, other := range restOfStudy {
		out.Study = append(out.Study, c.presentSummary(other))
	}
	return out, nil
}

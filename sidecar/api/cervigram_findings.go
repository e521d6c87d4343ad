package api

import (
	"context"
	"net/http"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/record"
)

func (s *server) cervigramFindingsRoutes() {
	handle(s, (*call).setFindings, operation{
		id:      "set-findings",
		route:   "PUT " + instancePath + "/findings",
		summary: "Replace the histology, HPV result, Swede score and note of a cervigram's examination",
		role:    access.Annotator,
		grant:   access.Cervigrams,
	})
}

// Findings are what a colposcopist knows of a case besides its photographs. All are optional.
type Findings struct {
	Histology string `json:"histology,omitempty" doc:"Any short term; CIN grades and the like are spelt in one way, as in CIN2"`
	HPV       string `json:"hpv,omitempty" doc:"negative, positive, or positive with the genotypes or the risk, as in 'positive 16 18' or 'positive high-risk'"`
	Swede     *int   `json:"swede_score,omitempty" doc:"From 0 to 10"`
	Note      string `json:"note,omitempty"`
}

type setFindingsInput struct {
	NamedImage
	Conditional
	Body Findings
}

func (c *call) setFindings(ctx context.Context, in *setFindingsInput) (*Record, error) {
	found, err := findings.Normalise(record.Findings(in.Body))
	if err != nil {
		return nil, problemf(http.StatusBadRequest, "%v", err)
	}
	return c.changeImage(ctx, in.NamedImage, func(i *record.Instance) (*record.Instance, error) {
		return c.Cervigrams.SetFindings(ctx, i, found, c.editor(c.Name, in.Conditional))
	})
}

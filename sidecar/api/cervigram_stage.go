package api

import (
	"context"
	"net/http"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

func (s *server) stageRoutes() {
	handle(s, (*call).setStage, operation{
		id:      "set-stage",
		route:   "PUT " + instancePath + "/stage",
		summary: "Say at which stage of the examination a cervigram was taken",
		role:    access.Annotator,
		grant:   access.Cervigrams,
	})
}

// Staging is a person's word on when in an examination a photograph was taken.
type Staging struct {
	Stage string `json:"stage" doc:"saline, acetic_acid, green_filter, iodine or unknown"`
}

type stageInput struct {
	NamedImage
	Conditional
	Body Staging
}

func (c *call) setStage(ctx context.Context, in *stageInput) (*Record, error) {
	stage, err := parseStage(in.Body.Stage)
	if err != nil {
		return nil, err
	}
	return c.changeImage(ctx, in.NamedImage, func(i *record.Instance) (*record.Instance, error) {
		return c.Cervigrams.SetStage(ctx, i, stage, c.editor(c.Name, in.Conditional))
	})
}

func parseStage(name string) (cervigram.Stage, error) {
	var stage cervigram.Stage
	if err := stage.UnmarshalText([]byte(name)); err != nil {
		return stage, problemf(http.StatusBadRequest, "%v", err)
	}
	return stage, nil
}

// parseOptionalStage returns nil for an empty name.
func parseOptionalStage(name string) (*cervigram.Stage, error) {
	if name == "" {
		return nil, nil
	}
	stage, err := parseStage(name)
	if err != nil {
		return nil, err
	}
	return &stage, nil
}

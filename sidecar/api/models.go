package api

import (
	"context"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/evaluation"
	"example.com/akin/sidecar/store"
)

func (s *server) modelRoutes() {
	const models = Prefix + "/models"
	handle(s, operation{id: "list-models", route: "GET " + models, role: access.Reader,
		summary: "List the models trained on this site's images"},
		func(c *call, ctx context.Context, _ *none) (Models, error) {
			found, err := c.Catalogue.Store.Models(ctx)
			return Models{found}, err
		})
	handle(s, operation{id: "train-model", route: "POST " + models, role: access.Admin, installation: true,
		summary: "Train a model now, and promote it if it passes its check"},
		func(c *call, ctx context.Context, _ *none) (*store.Model, error) { return c.Learner.Train(ctx) })
	handle(s, operation{id: "get-evaluation", route: "GET " + models + "/{version}/evaluation", role: access.Admin, installation: true,
		summary: "Get how a version fared on held-out patients, against their labels"},
		func(c *call, ctx context.Context, in *versionInput) (*evaluation.Report, error) {
			return c.Learner.Evaluation(ctx, in.Version)
		})
	handle(s, operation{id: "use-model", route: "POST " + models + "/{version}/use", role: access.Admin, installation: true,
		summary: "Tag with this version; no report changes"},
		func(c *call, ctx context.Context, in *versionInput) (*store.Model, error) {
			return c.Learner.Use(ctx, in.Version)
		})
	handle(s, operation{id: "approve-model", route: "POST " + models + "/{version}/approve", role: access.Admin, installation: true,
		summary: "Let this version and its successors write reports"},
		func(c *call, ctx context.Context, in *versionInput) (*store.Model, error) {
			return c.Learner.Approve(ctx, in.Version)
		})
	handle(s, operation{id: "remove-model", route: "DELETE " + models + "/{version}", role: access.Admin, installation: true,
		summary: "Delete the file of a version that is not the active one"},
		func(c *call, ctx context.Context, in *versionInput) (*store.Model, error) {
			return c.Learner.Remove(ctx, in.Version)
		})
}

// Models are the site's models, oldest first.
type Models struct {
	Models []*store.Model `json:"models"`
}

type versionInput struct {
	Version int `path:"version" minimum:"1"`
}

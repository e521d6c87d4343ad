package api

import (
	"context"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/radiographs/evaluation"
	"example.com/akin/sidecar/record"
)

func (s *server) modelRoutes() {
	const models = Prefix + "/models"
	handle(s, (*call).listModels, operation{
		id:      "list-models",
		route:   "GET " + models,
		summary: "List the models trained on this site's images",
		role:    access.Reader,
	})
	handle(s, (*call).trainModel, operation{
		id:                "train-model",
		route:             "POST " + models,
		summary:           "Train a model now, and promote it if it passes its check; it goes on if the caller leaves",
		role:              access.Admin,
		wholeInstallation: true,
	})
	handle(s, (*call).getEvaluation, operation{
		id:                "get-evaluation",
		route:             "GET " + models + "/{version}/evaluation",
		summary:           "Get how a version fared on held-out patients, against their labels",
		role:              access.Admin,
		wholeInstallation: true,
	})
	handle(s, (*call).useModel, operation{
		id:                "use-model",
		route:             "POST " + models + "/{version}/use",
		summary:           "Tag with this version; new images get no report unless it is approved",
		role:              access.Admin,
		wholeInstallation: true,
	})
	handle(s, (*call).approveModel, operation{
		id:                "approve-model",
		route:             "POST " + models + "/{version}/approve",
		summary:           "Let this version and its successors write reports",
		role:              access.Admin,
		wholeInstallation: true,
	})
	handle(s, (*call).removeModel, operation{
		id:                "remove-model",
		route:             "DELETE " + models + "/{version}",
		summary:           "Delete the file of a version that is not the active one",
		role:              access.Admin,
		wholeInstallation: true,
	})
}

// Models are the site's models, oldest first.
type Models struct {
	Models   []*Model  `json:"models"`
	Pinned   bool      `json:"pinned" doc:"The configuration names a model file, which tags in place of these"`
	Training *Training `json:"training,omitempty" doc:"The training that is under way, or else the last one"`
}

// Training is one attempt to make a model.
type Training struct {
	StartedAt time.Time `json:"started_at"`
	Running   bool      `json:"running"`
	Failure   string    `json:"failure,omitempty" doc:"Why it ended in an error, unless for too few labels"`
}

// Model is a model that Akin trained on the site's images.
type Model struct {
	Version   int        `json:"version"`
	TrainedAt time.Time  `json:"trained_at"`
	Encoder   string     `json:"encoder,omitempty"`
	Images    int        `json:"images"`
	Classes   int        `json:"classes"`
	Check     ModelCheck `json:"check"`
	// Active marks the model that tags, unless the configuration pins a file.
	Active bool `json:"active"`
	// Approved tells that its answers may enter patients' records.
	Approved bool `json:"approved"`
	// Tainted tells that it learnt from a patient who has since been forgotten.
	Tainted bool `json:"tainted"`
	// Removed tells that its file has been deleted.
	Removed bool `json:"removed"`

	State  string `json:"state" enum:"active,available,overridden,missing,unusable,removed" doc:"What it is at present"`
	Reason string `json:"reason,omitempty" doc:"Why it is overridden, missing or unusable"`
}

// ModelCheck is how a model fared on patients that it was not trained on, against their labels.
type ModelCheck struct {
	// Error is the IRMA error per 1,000 images.
	Error float64 `json:"error"`
	// Baseline is the error of the best answer that ignores the pixels.
	Baseline float64 `json:"baseline"`
	// Agreement is the share of the answers that fit their label, among those that state something.
	Agreement float64 `json:"agreement"`
	// Coverage is the share of the answers that state something.
	Coverage float64 `json:"coverage"`
	Passed   bool    `json:"passed"`
	Verdict  string  `json:"verdict"`
	// Summary says in plain words how good the tags are expected to be, beside the header alone.
	Summary string `json:"summary,omitempty"`
}

func (c *call) presentModel(ctx context.Context, model *record.Model) (*Model, error) {
	condition, err := c.Learner.Condition(ctx, model)
	if err != nil {
		return nil, err
	}
	return &Model{
		Version:   model.Version,
		TrainedAt: model.TrainedAt,
		Encoder:   model.Encoder,
		Images:    model.Images,
		Classes:   model.Classes,
		Check:     ModelCheck(model.Check),
		Active:    model.Active,
		Approved:  model.Approved,
		Tainted:   model.Tainted,
		Removed:   model.Removed,
		State:     string(condition.State),
		Reason:    condition.Reason,
	}, nil
}

// answerWithModel turns the results of the learner into those of an operation.
func (c *call) answerWithModel(ctx context.Context, model *record.Model, err error) (*Model, error) {
	if err != nil {
		return nil, err
	}
	return c.presentModel(ctx, model)
}

func (c *call) listModels(ctx context.Context, _ *noInput) (Models, error) {
	models, err := c.Learner.Models(ctx)
	if err != nil {
		return Models{}, err
	}
	training, err := c.Learner.LatestTraining(ctx)
	if err != nil {
		return Models{}, err
	}
	out := Models{Models: []*Model{}, Pinned: c.Learner.Pinned(), Training: (*Training)(training)}
	for _, model := range models {
		presented, err := c.presentModel(ctx, model)
		if err != nil {
			return Models{}, err
		}
		out.Models = append(out.Models, presented)
	}
	return out, nil
}

func (c *call) trainModel(ctx context.Context, _ *noInput) (*Model, error) {
	model, err := c.Learner.TrainDetached(ctx)
	return c.answerWithModel(ctx, model, err)
}

type versionInput struct {
	Version int `path:"version" minimum:"1"`
}

func (c *call) getEvaluation(ctx context.Context, in *versionInput) (*evaluation.Report, error) {
	return c.Learner.Evaluation(ctx, in.Version)
}

func (c *call) useModel(ctx context.Context, in *versionInput) (*Model, error) {
	model, err := c.Learner.Use(ctx, in.Version)
	return c.answerWithModel(ctx, model, err)
}

func (c *call) approveModel(ctx context.Context, in *versionInput) (*Model, error) {
	model, err := c.Learner.Approve(ctx, in.Version)
	return c.answerWithModel(ctx, model, err)
}

func (c *call) removeModel(ctx context.Context, in *versionInput) (*Model, error) {
	model, err := c.Learner.Remove(ctx, in.Version)
	return c.answerWithModel(ctx, model, err)
}

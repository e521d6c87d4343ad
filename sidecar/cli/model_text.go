package cli

import (
	"fmt"
	"time"

	"example.com/akin/sidecar/api"
)

func printModels(c *client, out *printer) error {
	list, err := request[api.Models](c, "GET /models", nil, nil)
	if err != nil {
		return err
	}
	t := newTable("version", "active", "approved", "trained_at", "images", "classes",
		"error_per_1000", "agreement", "verdict", "state")
	for _, model := range list.Models {
		t.add(model.Version, model.Active, model.Approved, model.TrainedAt, model.Images, model.Classes,
			model.Check.Error, model.Check.Agreement, modelVerdict(model), model.State)
	}
	if err := out.print(list, t); err != nil {
		return err
	}
	if out.format == formatTable {
		for _, remark := range modelRemarks(list) {
			fmt.Fprintf(out.cmd.OutOrStdout(), "\n%s\n", printable(remark))
		}
	}
	return nil
}

// modelRemarks returns what the table of models has no room for.
func modelRemarks(list api.Models) []string {
	var remarks []string
	for _, model := range list.Models {
		if model.Reason != "" {
			remarks = append(remarks, fmt.Sprintf("Version %d is %s: %s.", model.Version, model.State, model.Reason))
		}
		if model.Active && model.Check.Summary != "" {
			remarks = append(remarks, fmt.Sprintf("Version %d: %s", model.Version, model.Check.Summary))
		}
	}
	training := list.Training
	if training == nil {
		return remarks
	}
	started := training.StartedAt.Local().Format(time.DateTime)
	if training.Running {
		remarks = append(remarks, "A model is being trained, since "+started+".")
	}
	if training.Failure != "" {
		remarks = append(remarks, "The training of "+started+" failed: "+training.Failure+".")
	}
	return remarks
}

// modelVerdict returns how a model fared in its check, and what has become of it since.
func modelVerdict(model *api.Model) string {
	switch {
	case model.Removed && model.Tainted:
		return "removed; learnt from a forgotten patient"
	case model.Removed:
		return "removed"
	case model.Tainted:
		return model.Check.Verdict + "; learnt from a forgotten patient"
	}
	return model.Check.Verdict
}

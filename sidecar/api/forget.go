package api

import (
	"context"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/erasure"
)

func (s *server) forgetRoutes() {
	handle(s, operation{id: "forget", route: "POST " + Prefix + "/forget", role: access.Admin, installation: true, grant: access.Cervigrams,
		summary: "Erase a patient from Akin, and keep them out"}, (*call).forget)
}

func (c *call) forget(ctx context.Context, in *body[erasure.Request]) (*erasure.Erasure, error) {
	erased, err := erasure.Parts{Catalogue: c.Catalogue, Pipeline: c.Pipeline, Learner: c.Learner, Audit: c.Audit}.Forget(ctx, in.Body)
	if err != nil {
		return nil, err
	}
	c.entry.Target, erased.Models = erased.Pseudonym, append([]string{}, erased.Models...)
	return erased, nil
}

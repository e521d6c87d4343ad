package routing

import (
	"context"

	"example.com/akin/sidecar/config"
)

// A command may correct an image while no server runs, and may be given only the data folder. What then matches must
// still be routed. So a server notes its routes' rules, and such a command queues by those.

const (
	notesScope = "routes"
	rulesNote  = "rules"
)

// rememberedRoute has all that [Route.Due] goes by, and nothing of the destination. It is stored as JSON.
type rememberedRoute struct {
	Name       string   `json:"name"`
	Rule       Rule     `json:"rule"`
	Archives   []string `json:"archives"`
	WholeStudy bool     `json:"whole_study"`
}

// Remember stores the rules of the routes.
func (r *Router) Remember(ctx context.Context) error {
	var all []rememberedRoute
	for _, route := range r.routes {
		all = append(all, rememberedRoute{
			Name:       route.Config.Name,
			Rule:       route.Rule,
			Archives:   route.Config.Archives,
			WholeStudy: route.Config.WholeStudy,
		})
	}
	return r.parts.Store.Notes(notesScope).Put(ctx, map[string]any{rulesNote: all})
}

// QueueAsRemembered has the outbox queue images for the routes that were last stored. They cannot send in this process.
func (r *Router) QueueAsRemembered(ctx context.Context) error {
	var all []rememberedRoute
	if _, err := r.parts.Store.Notes(notesScope).Get(ctx, rulesNote, &all); err != nil {
		return err
	}
	for _, remembered := range all {
		cfg := &config.Route{Name: remembered.Name, Archives: remembered.Archives, WholeStudy: remembered.WholeStudy}
		r.parts.Outbox.Register(&Route{Config: cfg, Rule: remembered.Rule, parts: r.parts})
	}
	return nil
}

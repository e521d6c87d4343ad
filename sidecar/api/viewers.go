package api

import (
	"context"

	"example.com/akin/sidecar/access"
)

func (s *server) viewerRoutes() {
	handle(s, operation{id: "list-viewers", route: "GET " + Prefix + "/viewers", role: access.Reader,
		summary: "Tell where each archive's studies can be viewed"}, (*call).listViewers)
}

// Viewers are the site's own.
type Viewers struct {
	URLs map[string]string `json:"urls" doc:"By archive. {study}, {series} and {instance} stand for UIDs."`
}

func (c *call) listViewers(context.Context, *none) (Viewers, error) {
	urls := map[string]string{}
	for name, archive := range c.Catalogue.Config.Archives {
		if c.Sees(name) && archive.ViewerURL != "" {
			urls[name] = string(archive.ViewerURL)
		}
	}
	return Viewers{urls}, nil
}

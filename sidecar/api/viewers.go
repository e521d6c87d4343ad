package api

import (
	"context"

	"example.com/akin/sidecar/access"
)

func (s *server) viewerRoutes() {
	handle(s, (*call).listViewers, operation{
		id:      "list-viewers",
		route:   "GET " + Prefix + "/viewers",
		summary: "Tell where each archive's studies can be viewed",
		role:    access.Reader,
	})
}

// Viewers are the addresses of the site's own image viewers.
type Viewers struct {
	URLs map[string]string `json:"urls" doc:"By archive. {study}, {series} and {instance} stand for UIDs."`
}

func (c *call) listViewers(context.Context, *noInput) (Viewers, error) {
	urls := map[string]string{}
	for name, configured := range c.Config.Archives {
		if c.Sees(name) && configured.ViewerURL != "" {
			urls[name] = string(configured.ViewerURL)
		}
	}
	return Viewers{URLs: urls}, nil
}

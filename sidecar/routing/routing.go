// Package routing sends the originals of images to other systems, by their tags.
//
// A [Route] is a destination of the outbox. When an image arrives or is corrected, the route's [Rule] decides whether
// to queue it (due.go). When its turn comes, the route asks again whether it is wanted (send.go) and whether it is only
// a copy of what was sent before (copies.go), and then fetches and sends it.
// An administrator can also queue a list of images (cohort.go), or try a rule on the stored ones (dryrun.go).
package routing

import (
	"log/slog"
	"slices"

	"example.com/akin/sidecar/access/audit"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/cohorts"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Parts is what routes work with.
type Parts struct {
	Config      *config.Config
	Catalogue   *catalogue.Catalogue
	Radiographs *radiographs.Radiographs
	Cohorts     *cohorts.Cohorts
	Ingest      *ingest.Ingest
	Outbox      *outbox.Outbox
	Audit       *audit.Log
	Store       *store.Store
	Log         *slog.Logger
}

// Router has all the configured routes. It is safe for concurrent use.
type Router struct {
	parts  Parts
	routes []*Route
}

// Register makes each configured route a destination of the outbox.
func Register(parts Parts) *Router {
	router := &Router{parts: parts}
	for _, cfg := range parts.Config.Routes {
		route := &Route{
			Config:   cfg,
			Rule:     Rule{Patterns: cfg.Patterns, Threshold: *cfg.Threshold},
			parts:    parts,
			receiver: archive.OpenReceiver(cfg),
			log:      parts.Log.With("route", cfg.Name),
		}
		parts.Outbox.Register(route)
		router.routes = append(router.routes, route)
	}
	return router
}

// Routes returns the routes in the order of the configuration.
func (r *Router) Routes() []*Route { return r.routes }

// Route returns the route with a name, or nil.
func (r *Router) Route(name string) *Route {
	for _, route := range r.routes {
		if route.Config.Name == name {
			return route
		}
	}
	return nil
}

// Route is one configured route. It is an [outbox.Destination].
type Route struct {
	Config *config.Route
	Rule   Rule

	parts    Parts
	receiver archive.Receiver
	log      *slog.Logger
}

// destinationPrefix starts the name of every route among the outbox's destinations.
const destinationPrefix = "route/"

// Name implements [outbox.Destination].
func (r *Route) Name() string { return destinationPrefix + r.Config.Name }

// takesFrom tells whether the route may send the images of an archive.
func (r *Route) takesFrom(archive string) bool { return slices.Contains(r.Config.Archives, archive) }

// Narrow returns a filter without the archives whose images the route may not send.
func (r *Route) Narrow(filter record.Filter) record.Filter {
	if filter.Archives == nil {
		filter.Archives = r.Config.Archives
		return filter
	}
	isOther := func(archive string) bool { return !r.takesFrom(archive) }
	filter.Archives = slices.DeleteFunc(slices.Clone(filter.Archives), isOther)
	return filter
}

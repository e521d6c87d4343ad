package api

import (
	"context"
	"net/http"
	"strconv"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/cohorts"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/routing"
)

func (s *server) routingRoutes() {
	handle(s, (*call).listRoutes, operation{
		id:      "list-routes",
		route:   "GET " + Prefix + "/routes",
		summary: "List the configured routes",
		role:    access.Admin,
	})
	handle(s, (*call).tryRoute, operation{
		id:      "try-route",
		route:   "GET " + Prefix + "/routes/dry-run",
		summary: "Tell which stored images a configured route, or the rule in code or shows, would have matched",
		role:    access.Admin,
	})
	handle(s, (*call).sendCohort, operation{
		id:      "send-cohort",
		route:   "POST " + Prefix + "/routes/{route}/send",
		summary: "Queue the originals of a filtered list of images for a route",
		role:    access.Admin,
		// An original has the patient's name.
		grant: access.Names,
	})
}

// Routes lists the routes that take images from an archive which the caller may see.
type Routes struct {
	Routes []Route `json:"routes"`
}

// Route is a rule, and the destination of the images that match it.
type Route struct {
	Name       string   `json:"name"`
	Code       string   `json:"code,omitempty"`
	Shows      string   `json:"shows,omitempty"`
	Manual     bool     `json:"manual" doc:"It has no rule, and sends only what an administrator asks for"`
	Threshold  float64  `json:"threshold"`
	Archives   []string `json:"archives"`
	WholeStudy bool     `json:"whole_study"`
	Prior      bool     `json:"prior"`
	URL        string   `json:"url"`
	AETitle    string   `json:"ae_title,omitempty"`
}

func (c *call) listRoutes(context.Context, *noInput) (Routes, error) {
	list := Routes{Routes: []Route{}}
	for _, route := range c.Router.Routes() {
		archives := c.visibleArchivesOf(route)
		if len(archives) == 0 {
			continue
		}
		cfg := route.Config
		list.Routes = append(list.Routes, Route{
			Name:       cfg.Name,
			Code:       cfg.Code,
			Shows:      cfg.Shows,
			Manual:     cfg.Manual,
			Threshold:  route.Rule.Threshold,
			Archives:   archives,
			WholeStudy: cfg.WholeStudy,
			Prior:      cfg.Prior,
			URL:        cfg.URL,
			AETitle:    cfg.AETitle,
		})
	}
	return list, nil
}

func (c *call) visibleArchivesOf(route *routing.Route) []string {
	return route.Narrow(c.visibleIn("")).Archives
}

// findRoute returns the route with a name. One that takes only from archives beyond the caller's scope is not found.
func (c *call) findRoute(name string) (*routing.Route, error) {
	route := c.Router.Route(name)
	if route == nil || len(c.visibleArchivesOf(route)) == 0 {
		return nil, problemf(http.StatusNotFound, "no route named %.48q is configured", name)
	}
	return route, nil
}

// RouteDryRun is what a rule makes of the stored images, by their present tags.
type RouteDryRun struct {
	Threshold float64      `json:"threshold"`
	Examined  int          `json:"examined" doc:"The radiographs that pass the filters"`
	Untagged  int          `json:"untagged" doc:"Those that have no tag yet, and so match no rule"`
	NoModel   string       `json:"no_model,omitempty" doc:"Why there is no model to tag with, if there is none"`
	Matched   int          `json:"matched"`
	Unsure    int          `json:"unsure" doc:"The tag fits the rule, but is below the threshold or may not be trusted"`
	Images    []RouteMatch `json:"images" doc:"The newest of the matched images, or of the unsure ones"`
}

// RouteMatch is an image whose tag fits a rule.
type RouteMatch struct {
	Summary
	RuleConfidence float64 `json:"rule_confidence" doc:"That of the least sure axis that the rule names; 0 for an unfamiliar image"`
}

type tryRouteInput struct {
	Filters
	Route     string   `query:"route" doc:"The name of a configured route. Without it, code or shows is the rule."`
	Threshold string   `query:"threshold" doc:"From 0 to 1, in place of the route's own or the default"`
	Archive   []string `query:"archive"`
	Unsure    bool     `query:"unsure" doc:"List the unsure images in place of the matched ones"`
	Limit     int      `query:"limit" minimum:"0" maximum:"10000" default:"50"`
}

func (c *call) tryRoute(ctx context.Context, in *tryRouteInput) (*RouteDryRun, error) {
	rule, filter, err := c.parseRuleAndFilter(in)
	if err != nil {
		return nil, err
	}
	if in.Threshold != "" {
		rule.Threshold, err = strconv.ParseFloat(in.Threshold, 64)
		isProbability := rule.Threshold >= 0 && rule.Threshold <= 1
		if err != nil || !isProbability {
			return nil, problemf(http.StatusBadRequest, "threshold: %.20q is not a number from 0 to 1", in.Threshold)
		}
	}
	found, err := c.Router.TryRule(ctx, rule, record.Selection{Filter: filter}, in.Unsure, in.Limit)
	if err != nil {
		return nil, err
	}

	result := &RouteDryRun{
		Threshold: rule.Threshold,
		Examined:  found.Examined,
		Untagged:  found.Untagged,
		Matched:   found.Matched,
		Unsure:    found.Unsure,
		Images:    []RouteMatch{},
	}
	if c.Radiographs.Model() == nil {
		result.NoModel, err = c.Learner.Explain(ctx)
		if err != nil {
			return nil, err
		}
	}
	for _, i := range found.Images {
		confidence, _ := rule.Confidence(i)
		result.Images = append(result.Images, RouteMatch{Summary: c.presentSummary(i), RuleConfidence: confidence})
	}
	return result, nil
}

// parseRuleAndFilter returns the rule of a dry run, and the filter of the images to try it on.
func (c *call) parseRuleAndFilter(in *tryRouteInput) (rule routing.Rule, filter record.Filter, err error) {
	if in.Route != "" {
		route, err := c.findRoute(in.Route)
		if err != nil {
			return rule, filter, err
		}
		filter, err = c.parseFilter(in.Filters, in.Archive, "")
		return route.Rule, route.Narrow(filter), err
	}

	rule.Threshold = c.Config.RouteThreshold()
	rule.Patterns, err = config.RoutePatterns(in.Code, in.Shows, c.Radiographs.Vocabulary())
	if err != nil {
		return rule, filter, problemf(http.StatusBadRequest, "%v; or else name a route", err)
	}
	otherFilters := in.Filters
	otherFilters.Code = ""
	otherFilters.Shows = ""
	filter, err = c.parseFilter(otherFilters, in.Archive, "")
	return rule, filter, err
}

// CohortSend tells what has become of a request to send a list of images down a route.
type CohortSend struct {
	Selected          int  `json:"selected" doc:"The images that pass the filters"`
	Unavailable       int  `json:"unavailable" doc:"Those of them that were imported, or are not in the route's archives"`
	NeedsConfirmation bool `json:"needs_confirmation" doc:"The list is large, and is queued only with confirm=true"`
	Queued            int  `json:"queued" doc:"Leaves out those that the route has sent or queued before, unless again=true"`
}

type sendCohortInput struct {
	Filters
	Route         string   `path:"route" maxLength:"48"`
	Archive       []string `query:"archive"`
	Kind          anyKind  `query:"kind" doc:"Radiographs, unless this says otherwise"`
	OnePerPatient bool     `query:"one_per_patient" doc:"Only one image of each patient, from the latest study that passes"`
	Again         bool     `query:"again" doc:"Also send the images that the route has sent before"`
	Confirm       bool     `query:"confirm" doc:"Needed for more than 100 images"`
	DryRun        bool     `query:"dry_run" doc:"Only count the images"`
}

func (c *call) sendCohort(ctx context.Context, in *sendCohortInput) (CohortSend, error) {
	route, err := c.findRoute(in.Route)
	if err != nil {
		return CohortSend{}, err
	}
	// A cervigram leaves only if it is asked for by its kind.
	kind := record.Radiograph
	if in.Kind != "" {
		kind = record.Kind(in.Kind)
	}
	if err := c.authorizeKind(kind); err != nil {
		return CohortSend{}, err
	}
	filter, err := c.parseFilter(in.Filters, in.Archive, anyKind(kind))
	if err != nil {
		return CohortSend{}, err
	}

	result, err := route.SendCohort(ctx, routing.CohortRequest{
		Cohort:    cohorts.Cohort{Selection: record.Selection{Filter: filter}, OnePerPatient: in.OnePerPatient},
		By:        c.Name,
		Again:     in.Again,
		Confirmed: in.Confirm,
		DryRun:    in.DryRun,
	})
	if result.NeedsConfirmation && !in.DryRun {
		const format = "that is %d images, and more than %d are sent only with confirm=true"
		return CohortSend{}, problemf(http.StatusConflict, format, result.Selected-result.Unavailable, routing.LargeCohort)
	}
	return CohortSend(result), err
}

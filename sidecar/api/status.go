package api

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/pipeline"
	"example.com/akin/sidecar/search"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/version"
)

func (s *server) statusRoutes() {
	handle(s, operation{id: "health", route: "GET /healthz", summary: "Tell that the process is alive"},
		func(*call, context.Context, *none) (State, error) { return State{"alive"}, nil })
	handle(s, operation{id: "readiness", route: "GET /readyz", summary: "Tell that events are taken and searches answered"},
		func(c *call, ctx context.Context, _ *none) (State, error) {
			if err := c.Ready(ctx); err != nil {
				return State{}, problemf(http.StatusServiceUnavailable, "%v", err)
			}
			return State{"ready"}, nil
		})
	handleRaw(s, operation{id: "describe", route: "GET " + Prefix + "/openapi.json", summary: "Get this description", produces: []string{"application/json"}},
		func(c *call, _ context.Context, _ *none) (*file, error) {
			description, err := json.Marshal(c.api.OpenAPI())
			return &file{"application/json", description}, err
		})
	handle(s, operation{id: "status", route: "GET " + Prefix + "/status", role: access.Reader,
		summary: "Get the state of the model and of each archive"},
		func(c *call, ctx context.Context, _ *none) (*Status, error) { return c.status(ctx, c.Rights) })
}

// State is an answer in one word.
type State struct {
	Status string `json:"status"`
}

// Status is the state of an installation.
type Status struct {
	Version         string          `json:"version"`
	Serving         bool            `json:"serving" doc:"False where a command has opened the data folder by itself"`
	Model           string          `json:"model,omitempty"`
	Encoder         string          `json:"encoder,omitempty"`
	Tagging         string          `json:"tagging" doc:"Whether images are tagged, and if not, why"`
	ReportThreshold float64         `json:"report_threshold"`
	Images          int             `json:"images"`
	Archives        []ArchiveStatus `json:"archives"`
}

// ArchiveStatus is the state of the work for one archive.
type ArchiveStatus struct {
	Name         string             `json:"name"`
	Kind         string             `json:"kind" doc:"Empty for imported files, and for an archive that is not configured"`
	WriteReports bool               `json:"write_reports"`
	Images       int                `json:"images"`
	Waiting      int                `json:"waiting" doc:"Events not yet handled"`
	OldestWait   float64            `json:"oldest_wait_seconds"`
	Spooled      int                `json:"spooled" doc:"Pushed objects that the archive is not yet seen to hold"`
	Skipped      int                `json:"skipped"`
	Failed       int                `json:"failed" doc:"Dead letters and refused reports"`
	ReportsSent  int                `json:"reports_sent"`
	ReportsDue   int                `json:"reports_pending"`
	Backfill     *pipeline.Backfill `json:"backfill,omitempty"`
	Faults       map[string]string  `json:"faults,omitempty" doc:"What is failing now, with its last error"`
}

// status tells of the archives and kinds of image that are within some rights.
func (s *server) status(ctx context.Context, rights access.Rights) (*Status, error) {
	cfg, versions := s.Catalogue.Config, s.Catalogue.Versions()
	out := &Status{
		Version: version.String(), Serving: s.Pipeline.Bus != nil, Model: versions.Model, Encoder: versions.Encoder,
		ReportThreshold: cfg.ReportThreshold, Archives: []ArchiveStatus{},
	}
	var err error
	if out.Tagging, err = s.Learner.Explain(ctx); err != nil {
		return nil, err
	}
	images, err := s.Catalogue.Store.CountByArchive(ctx, rights.Narrow(search.Filter{}))
	if err != nil {
		return nil, err
	}
	var waiting map[string]int
	if out.Serving {
		waiting, _ = s.Pipeline.Bus.Waiting(ctx) // an outage of NATS shows among each archive's faults
	}
	names := slices.Concat(slices.Collect(maps.Keys(cfg.Archives)), slices.Collect(maps.Keys(images)), slices.Collect(maps.Keys(waiting)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !rights.Sees(name) {
			continue
		}
		archive := ArchiveStatus{Name: name, Images: images[name], Waiting: waiting[name]}
		if err := s.describeArchive(ctx, &archive); err != nil {
			return nil, err
		}
		out.Images, out.Archives = out.Images+archive.Images, append(out.Archives, archive)
	}
	return out, nil
}

func (s *server) describeArchive(ctx context.Context, a *ArchiveStatus) error {
	refusals, err1 := s.Catalogue.Store.RefusalCounts(ctx, a.Name)
	reports, err2 := s.Catalogue.Store.ReportCounts(ctx, a.Name)
	a.Skipped = refusals[string(store.Screened)] + refusals[string(store.Skipped)]
	a.Failed = refusals[string(store.Broken)] + reports[string(store.Failed)]
	a.ReportsSent, a.ReportsDue = reports[string(store.Sent)], reports[string(store.Pending)]
	var err3, err4 error
	a.Spooled, err4 = s.Catalogue.Store.CountOriginals(ctx, a.Name, time.Now())
	if a.Waiting > 0 {
		age, _ := s.Pipeline.Bus.OldestAge(ctx, a.Name)
		a.OldestWait = age.Seconds()
	}
	if lane := s.Pipeline.Lane(a.Name); lane != nil {
		cfg := s.Catalogue.Config.Archives[a.Name]
		a.Kind, a.WriteReports, a.Faults = cfg.Kind, cfg.WriteReports, lane.Faults()
		if a.Backfill, err3 = lane.Backfill(ctx); a.Backfill != nil {
			a.Backfill.Cursor = "" // a folder's is a path
		}
	} else if a.Name != config.Imported && a.Waiting > 0 {
		a.Faults = map[string]string{"configuration": "events name this archive, but it is not configured; they are kept until it is"}
	}
	return errors.Join(err1, err2, err3, err4)
}

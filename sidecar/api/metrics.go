package api

import (
	"bytes"
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"example.com/akin/sidecar/access"
)

func (s *server) metricsRoutes() {
	handleRaw(s, operation{id: "metrics", route: "GET /metrics", summary: "Get the metrics, for Prometheus", produces: []string{"text/plain"}},
		(*call).metrics)
}

// metrics adds the state of the installation, read now, to what this process has counted.
func (c *call) metrics(ctx context.Context, _ *none) (*file, error) {
	status, err := c.status(ctx, access.Rights{Grants: access.Grants})
	if err != nil {
		return nil, err
	}
	now := prometheus.NewRegistry()
	gauge := func(name, help string, labels prometheus.Labels, value float64) {
		g := prometheus.NewGauge(prometheus.GaugeOpts{Name: "akin_" + name, Help: help, ConstLabels: labels})
		g.Set(value)
		now.MustRegister(g)
	}
	gauge("model_loaded", "1 if there is a model to tag with.", nil, float64(min(len(status.Model), 1)))
	for _, a := range status.Archives {
		archive := prometheus.Labels{"archive": a.Name}
		gauge("images", "The images in the catalogue.", archive, float64(a.Images))
		gauge("events_waiting", "The events not yet handled.", archive, float64(a.Waiting))
		gauge("oldest_event_age_seconds", "How long the oldest of them has waited.", archive, a.OldestWait)
		gauge("reports_pending", "The reports in the outbox.", archive, float64(a.ReportsDue))
		gauge("spooled_objects", "The pushed objects that the archive is not yet seen to hold.", archive, float64(a.Spooled))
		gauge("failures", "The dead letters and refused reports.", archive, float64(a.Failed))
		gauge("archive_faults", "The activities that are failing now.", archive, float64(len(a.Faults)))
	}
	families, err := prometheus.Gatherers{prometheus.DefaultGatherer, now}.Gather()
	var text bytes.Buffer
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&text, family); err != nil {
			return nil, err
		}
	}
	return &file{string(expfmt.NewFormat(expfmt.TypeTextPlain)), text.Bytes()}, err
}

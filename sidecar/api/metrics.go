package api

import (
	"bytes"
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"example.com/akin/sidecar/access"
)

func (s *server) metricsRoutes() {
	handleRaw(s, (*call).getMetrics, operation{
		id:       "metrics",
		route:    "GET /metrics",
		summary:  "Get the metrics, for Prometheus",
		produces: []string{"text/plain"},
	})
}

// getMetrics returns what this process has counted, together with the present status of the installation.
func (c *call) getMetrics(ctx context.Context, _ *noInput) (*file, error) {
	seesEverything := access.Rights{Role: access.Admin, Grants: access.Grants}
	status, err := c.statusWithin(ctx, seesEverything)
	if err != nil {
		return nil, err
	}
	families, err := prometheus.Gatherers{prometheus.DefaultGatherer, statusGauges(status)}.Gather()
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&text, family); err != nil {
			return nil, err
		}
	}
	format := expfmt.NewFormat(expfmt.TypeTextPlain)
	return &file{ContentType: string(format), Body: text.Bytes()}, nil
}

// statusGauges returns the numbers of a status as metrics.
func statusGauges(status *Status) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	add := func(name, help string, labels prometheus.Labels, value float64) {
		gauge := prometheus.NewGauge(prometheus.GaugeOpts{Name: "akin_" + name, Help: help, ConstLabels: labels})
		gauge.Set(value)
		registry.MustRegister(gauge)
	}

	modelLoaded := 0.0
	if status.Model != "" {
		modelLoaded = 1
	}
	add("model_loaded", "1 if there is a model to tag with.", nil, modelLoaded)
	for _, a := range status.Archives {
		labels := prometheus.Labels{"archive": a.Name}
		add("images", "The images in the catalogue.", labels, float64(a.Images))
		add("images_unfilled", "The images that are not yet prepared for look-up.", labels, float64(a.Unfilled))
		add("events_waiting", "The events and pushed objects not yet handled.", labels, float64(a.Waiting))
		add("oldest_event_age_seconds", "How long the oldest of them has waited.", labels, a.OldestWait)
		add("reports_pending", "The reports in the outbox.", labels, float64(a.ReportsDue))
		add("spooled_objects", "The pushed objects that the archive is not yet seen to hold.", labels, float64(a.Spooled))
		add("failures", "The dead letters, refused reports and clashes.", labels, float64(a.Failed))
		add("archive_faults", "The activities that are failing now.", labels, float64(len(a.Faults)))
	}
	for _, d := range status.Destinations {
		labels := prometheus.Labels{"destination": d.Name}
		failing := 0.0
		if d.Fault != "" {
			failing = 1
		}
		add("deliveries_pending", "The deliveries that wait to be sent.", labels, float64(d.Pending))
		add("oldest_delivery_age_seconds", "How long the oldest of them has waited.", labels, d.OldestWait)
		add("deliveries_sent", "The deliveries that the destination has taken.", labels, float64(d.Sent))
		add("deliveries_failed", "The deliveries that it has refused for good.", labels, float64(d.Failed))
		add("deliveries_expired", "The deliveries that were dropped after waiting too long.", labels, float64(d.Expired))
		add("destination_failing", "1 if some or all pending deliveries do not get through.", labels, failing)
	}
	return registry
}

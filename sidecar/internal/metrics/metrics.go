// Package metrics counts and times the work of this process, for Prometheus.
// No label names a patient or an image.
package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Stage is a step in the processing of one object.
type Stage string

// These are the stages. Index is everything from the working copy to the commit, and Report the sending of a report.
const (
	Fetch  Stage = "fetch"
	Decode Stage = "decode"
	Index  Stage = "index"
	Report Stage = "report"
)

var (
	stageSeconds = promauto.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "akin_stage_seconds",
		Help:    "How long each step takes for one object.",
		Buckets: prometheus.ExponentialBuckets(0.002, 2, 15), // from 2 ms to about 33 s
	}, []string{"stage"})
	tagsTotal = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "akin_tags_total",
		Help: "The answers for newly indexed radiographs. All but the confident ones are abstentions.",
	}, []string{"outcome"})
)

// Time starts to time a stage. Call the result at its end.
func (s Stage) Time() (stop func()) {
	start := time.Now()
	return func() {
		elapsed := time.Since(start)
		stageSeconds.WithLabelValues(string(s)).Observe(elapsed.Seconds())
	}
}

// CountTag counts a model's answer.
func CountTag(confident, unfamiliar bool) {
	outcome := "unsure"
	if unfamiliar {
		outcome = "unfamiliar"
	} else if confident {
		outcome = "confident"
	}
	tagsTotal.WithLabelValues(outcome).Inc()
}

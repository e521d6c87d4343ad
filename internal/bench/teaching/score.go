package main

import (
	"fmt"

	"example.com/akin/features/irma"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/sidecar/api"
)

// score counts what teaching took, and what became of the images that arrived after it.
type score struct {
	answers, taught                     int
	arrivals, rightTags                 int
	reports, rightReports, wrongReports int
}

// count scores one arrival.
// A code is right if it states the true body part and view, and wrong if it contradicts either.
func (s *score) count(image siteImage, record api.Record) {
	s.arrivals++
	if record.Code != "" && irma.MustParseCode(record.Code).Matches(image.truth) {
		s.rightTags++
	}
	if record.Report == nil {
		return
	}
	s.reports++
	reported := irma.MustParseCode(record.Report.Code)
	if reported.Matches(image.truth) {
		s.rightReports++
	}
	if reported.Conflicts(image.truth) {
		s.wrongReports++
	}
}

func (s *score) add(other score) {
	s.answers += other.answers
	s.taught += other.taught
	s.arrivals += other.arrivals
	s.rightTags += other.rightTags
	s.reports += other.reports
	s.rightReports += other.rightReports
	s.wrongReports += other.wrongReports
}

func (s *score) print(name string) {
	tags := fmt.Sprintf("%.1f%%", percent(s.rightTags, s.arrivals))
	right := fmt.Sprintf("%.1f%%", percent(s.rightReports, s.arrivals))
	wrong := fmt.Sprintf("%.1f%% (%d of %d)", percent(s.wrongReports, s.reports), s.wrongReports, s.reports)
	rig.Row(name, s.answers, s.taught, s.arrivals, tags, right, wrong)
}

func percent(count, total int) float64 { return 100 * float64(count) / float64(max(total, 1)) }

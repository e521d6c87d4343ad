package main

import (
	"fmt"
	"testing"

	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/served"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// timeTeaching prints the time that a new question takes, and that of the other requests of the page Teach.
func timeTeaching(t testing.TB, akin *served.Akin) {
	const runs = 5
	rig.Table("GET", "median, ms", "server's CPU, ms")
	timeRequest := func(path string, request func()) {
		var times rig.Times
		cpuBefore := rig.ProcessTime(t, akin.Process.PID())
		for range runs {
			times.Add(request)
		}
		rig.Row("`"+path+"`", rig.Median(times.Wall), (rig.ProcessTime(t, akin.Process.PID())-cpuBefore)/runs)
	}

	timeRequest("/api/v1/teach/next", func() { skipQuestion(akin) })
	for _, path := range []string{"/api/v1/teach", "/api/v1/teach/labels"} {
		timeRequest(path, func() { akin.Must("GET "+path, nil) })
	}
}

// skipQuestion asks for a question and skips it. Without the skip, the next request would get the same one back.
func skipQuestion(akin *served.Akin) {
	question := akintest.Call[api.Question](akin.Akin, "GET /teach/next", nil)
	akin.Must(fmt.Sprintf("POST /api/v1/teach/%d/skip", question.ID), nil)
}

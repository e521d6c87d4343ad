package api

import (
	"context"
	"net/http"
)

func (s *server) healthRoutes() {
	handle(s, (*call).getHealth, operation{
		id:      "health",
		route:   "GET /healthz",
		summary: "Tell that the process is alive",
	})
	handle(s, (*call).getReadiness, operation{
		id:      "readiness",
		route:   "GET /readyz",
		summary: "Tell that events are taken and searches answered",
	})
}

func (c *call) getHealth(context.Context, *noInput) (State, error) {
	return State{Status: "alive"}, nil
}

func (c *call) getReadiness(ctx context.Context, _ *noInput) (State, error) {
	if err := c.Ready(ctx); err != nil {
		return State{}, problemf(http.StatusServiceUnavailable, "%v", err)
	}
	return State{Status: "ready"}, nil
}

package service

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"example.com/akin/sidecar/config"
)

// Role is the share of the work that a node of a cluster does.
type Role string

const (
	// All does the work of both the other roles. It is the only role outside a cluster.
	All Role = "all"
	// API answers requests, and takes pushed objects.
	API Role = "api"
	// Worker fetches, tags, reports and trains. Over HTTP it tells only of its health and its metrics.
	Worker Role = "worker"
)

// Check returns nil if a server with this configuration can take the role.
func (r Role) Check(cfg *config.Config) error {
	switch {
	case r != All && r != API && r != Worker:
		return fmt.Errorf("the role is %q; it must be all, api or worker", r)
	case r != All && !cfg.Clustered():
		return fmt.Errorf("the role %s is for a node of a cluster, which needs database.url", r)
	case cfg.Clustered() && strings.TrimSpace(os.Getenv("AKIN_TOKEN")) == "":
		return errors.New("a node of a cluster needs the administrator's token in AKIN_TOKEN, the same on every node")
	}
	return nil
}

// workerPaths are all that a worker answers.
var workerPaths = []string{"/healthz", "/readyz", "/metrics"}

// restrict returns the part of the API that a node with this role answers.
func (r Role) restrict(whole http.Handler) http.Handler {
	if r != Worker {
		return whole
	}
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !slices.Contains(workerPaths, request.URL.Path) {
			http.Error(w, "this node is a worker; ask one with the role api", http.StatusNotFound)
			return
		}
		whole.ServeHTTP(w, request)
	})
}

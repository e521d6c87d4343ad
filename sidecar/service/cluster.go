package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"

	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store"
)

// Role is the share of the work that a node of a cluster does.
type Role string

const (
	// All is both the others, and the only role outside a cluster.
	All Role = "all"
	// API answers requests, and takes pushed objects.
	API Role = "api"
	// Worker fetches, tags, reports and trains. Over HTTP it tells only of its health and its metrics.
	Worker Role = "worker"
)

// Check returns nil if a server can take the role.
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

func (r Role) handler(whole http.Handler) http.Handler {
	if r != Worker {
		return whole
	}
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if slices.Contains([]string{"/healthz", "/readyz", "/metrics"}, request.URL.Path) {
			whole.ServeHTTP(w, request)
		} else {
			http.Error(w, "this node is a worker; ask one with the role api", http.StatusNotFound)
		}
	})
}

// connect opens what the nodes of a cluster share.
func connect(ctx context.Context, cfg *config.Config, log *slog.Logger) (*store.Store, *bus.Bus, error) {
	db, err := store.OpenPostgres(ctx, string(cfg.Database.URL))
	if err != nil {
		return nil, nil, err
	}
	b, err := bus.Open(cfg.NATS, "", log)
	if err != nil {
		return nil, nil, errors.Join(err, db.Close())
	}
	return db, b, nil
}

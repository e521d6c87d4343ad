// Package service puts Akin's parts together, and runs them.
//
// It is the only package that knows whether this is one machine or a node of a cluster. It decides that once, in
// [Open], and hands the other packages the database, the blobs and the index that fit.
package service

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync/atomic"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/spool"
)

// Service is an open installation. Its API works at once. [Service.Serve] adds the ports and the background work.
type Service struct {
	// Handler answers the API.
	Handler http.Handler

	cfg     *config.Config
	log     *slog.Logger
	storage *storage
	parts   api.Parts
	spool   *spool.Spool
	// events is the queue of storage events. It is nil until the service serves.
	events *bus.Bus
	// started is set once a server is ready for work.
	started atomic.Bool
}

// Open opens the data folder for this process alone, and creates it if need be.
// With a database URL in the configuration, it joins the cluster instead.
func Open(ctx context.Context, cfg *config.Config, log *slog.Logger) (*Service, error) {
	open := openDataFolder
	if cfg.Clustered() {
		open = joinCluster
	}
	storage, err := open(ctx, cfg, log)
	if err != nil {
		return nil, err
	}
	s := &Service{cfg: cfg, log: log, storage: storage}
	if err := s.assemble(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if err := s.applyLedger(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if err := s.parts.Ingest.ReconsiderSkippedTexts(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close writes what waits in memory, and releases the data folder or the cluster.
func (s *Service) Close() error {
	if s.parts.Learner != nil {
		s.parts.Learner.Close()
	}
	var auditErr error
	if s.parts.Audit != nil {
		auditErr = s.parts.Audit.Close()
	}
	return errors.Join(auditErr, s.storage.close())
}

// LocalToken returns the token with which this process may call its own API as an administrator.
func (s *Service) LocalToken() string { return s.parts.Gate.Local }

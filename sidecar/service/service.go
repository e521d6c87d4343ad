// Package service puts Akin's parts together, and runs them.
//
// It is the only package that knows whether this is one machine or a node of a cluster. It decides that once, in
// [Open], and hands the other packages the database, the blobs and the index that fit.
package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/access/audit"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/cohorts"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/erasure"
	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/ingest/spool"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/radiographs/header"
	"example.com/akin/sidecar/radiographs/header/vocabulary"
	"example.com/akin/sidecar/radiographs/learning"
	"example.com/akin/sidecar/radiographs/rankings"
	"example.com/akin/sidecar/radiographs/teaching"
	"example.com/akin/sidecar/reporttext"
	"example.com/akin/sidecar/routing"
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

// assemble makes the parts, each after those that it uses.
func (s *Service) assemble(ctx context.Context) (err error) {
	cfg, log, db := s.cfg, s.log, s.storage.db
	signals := background.Signals{}
	priority := background.NewPriority(config.Cores)
	p := &s.parts
	*p = api.Parts{Config: cfg, Ready: s.ready, Serving: s.serving, Faults: s.archiveFaults, Log: log}

	p.Outbox = outbox.New(cfg.Archives, db, signals)
	p.Catalogue = catalogue.New(catalogue.Parts{
		Config: cfg, Store: db, Blobs: s.storage.blobs, Outbox: p.Outbox, Priority: priority, Log: log,
	})
	if err := s.registerKinds(ctx, priority); err != nil {
		return err
	}
	p.Cohorts = cohorts.New(cohorts.Parts{Cervigrams: p.Cervigrams, Store: db})

	s.registerResults()

	s.spool = s.storage.newSpool(cfg, signals, log)
	var links []*archive.Link
	for _, configured := range cfg.Archives {
		links = append(links, s.newLink(configured))
	}
	p.Ingest = ingest.New(ingest.Parts{
		Config: cfg, Catalogue: p.Catalogue, Drawings: p.Cervigrams, Store: db, Spool: s.spool, Outbox: p.Outbox,
		Priority: priority, Signals: signals, Log: log,
	}, links)

	p.Texts = reporttext.New(cfg, db)

	p.Gate, err = access.NewGate(db, s.storage.ledger, &cfg.HTTP)
	if err != nil {
		return err
	}
	retention := time.Duration(cfg.HTTP.AuditDays) * 24 * time.Hour
	p.Audit = audit.Open(db, audit.Settings{Retention: retention, Syslog: cfg.Syslog}, log)
	p.Eraser = erasure.New(erasure.Parts{
		Config: cfg, Catalogue: p.Catalogue, Ingest: p.Ingest, Learner: p.Learner, Audit: p.Audit, Store: db,
		Ledger: s.storage.ledger, Log: log,
	})
	p.Router = routing.Register(routing.Parts{
		Config: cfg, Catalogue: p.Catalogue, Radiographs: p.Radiographs, Ingest: p.Ingest, Outbox: p.Outbox,
		Cohorts: p.Cohorts, Audit: p.Audit, Store: db, Log: log,
	})
	s.Handler = api.New(*p)

	if cluster := s.storage.cluster; cluster != nil {
		p.Ingest.Connect(cluster)
		return signals.Relay(cluster.Signal)
	}
	return nil
}

// registerKinds gives the catalogue the rules of every kind of image.
func (s *Service) registerKinds(ctx context.Context, priority *background.Priority) error {
	cfg, db, p := s.cfg, s.storage.db, &s.parts
	p.Cervigrams = cervigrams.Register(p.Catalogue, db)

	hierarchy, err := ReadHierarchy(cfg.Hierarchy)
	if err != nil {
		return err
	}
	labeller, err := header.NewLabeller(cfg.Learning.Rules)
	if err != nil {
		return err
	}
	words, err := vocabulary.Load(cfg.Vocabulary)
	if err != nil {
		return fmt.Errorf("vocabulary: %w", err)
	}
	encoder, err := OpenEncoder(cfg.Encoder)
	if err != nil {
		return err
	}
	p.Cervigrams.UseEncoder(ForProposals(encoder))
	p.Radiographs = radiographs.Register(radiographs.Parts{
		Catalogue:       p.Catalogue,
		Store:           db,
		Outbox:          p.Outbox,
		Priority:        priority,
		Index:           s.storage.newKeyIndex(p.Catalogue),
		Hierarchy:       hierarchy,
		Labeller:        labeller.WithVocabulary(words),
		Encoder:         encoder,
		ReportThreshold: cfg.ReportThreshold,
		SharedModels:    s.storage.shared() && cfg.Model == "",
	})
	p.Teaching = teaching.New(teaching.Parts{
		Catalogue: p.Catalogue, Radiographs: p.Radiographs, Store: db, ReportThreshold: cfg.ReportThreshold,
	})
	p.Rankings = rankings.New(rankings.Parts{
		Catalogue: p.Catalogue, Radiographs: p.Radiographs, Store: db, Priority: priority, Log: s.log,
	})
	p.Learner, err = learning.Open(ctx, learning.Parts{
		Config: cfg, Catalogue: p.Catalogue, Radiographs: p.Radiographs, Store: db, Blobs: s.storage.blobs,
		Priority: priority, Log: s.log,
	})
	return err
}

package service

import (
	"context"
	"fmt"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/access/audit"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/cohorts"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/erasure"
	"example.com/akin/sidecar/ingest"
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

// assemble makes the parts, each after those that it uses.
func (s *Service) assemble(ctx context.Context) (err error) {
	cfg := s.cfg
	log := s.log
	db := s.storage.db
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
	cfg := s.cfg
	db := s.storage.db
	p := &s.parts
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

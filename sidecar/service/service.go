// Package service puts Akin's parts together around a data folder or as a node of a cluster, and runs them.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/audit"
	"example.com/akin/sidecar/blob"
	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/header"
	"example.com/akin/sidecar/learning"
	"example.com/akin/sidecar/pipeline"
	"example.com/akin/sidecar/receive"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/weights"
)

// Service is an open data folder. Its API works at once; [Service.Serve] adds the ports and the pipeline.
type Service struct {
	api.Parts
	Handler http.Handler
	// Role is what [Service.Serve] does. The zero one is [All].
	Role Role

	cfg     *config.Config
	lock    *flock.Flock // nil in a cluster
	shared  *bus.Bus     // nil outside one
	started atomic.Bool
}

// Open opens the data folder, or creates it, for this process alone. With a database URL it joins the cluster instead.
func Open(ctx context.Context, cfg *config.Config, log *slog.Logger) (s *Service, err error) {
	s = &Service{cfg: cfg}
	if !cfg.Clustered() {
		if s.lock, err = claimFolder(cfg.Data); err != nil {
			return nil, err
		}
	}
	if err := s.assemble(ctx, log); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Service) assemble(ctx context.Context, log *slog.Logger) (err error) {
	parts := catalogue.Parts{Config: s.cfg, Blobs: blob.Folder(s.cfg.Data)}
	if parts.Hierarchy, err = ReadHierarchy(s.cfg.Hierarchy); err != nil {
		return err
	}
	if parts.Labeller, err = header.NewLabeller(s.cfg.Learning.Rules); err != nil {
		return err
	}
	if parts.Encoder, err = OpenEncoder(s.cfg.Encoder); err != nil {
		return err
	}
	shelf := receive.Disk(s.cfg.Data)
	if !s.cfg.Clustered() {
		parts.Store, err = store.Open(ctx, filepath.Join(s.cfg.Data, store.FileName))
	} else if parts.Store, s.shared, err = connect(ctx, s.cfg, log); err == nil {
		parts.Blobs, shelf = s.shared.Blobs, s.shared.Spool
	}
	if err != nil {
		return err
	}
	s.Parts = api.Parts{Catalogue: catalogue.New(parts), Ready: s.ready, Log: log}
	s.Audit = audit.Open(parts.Store, time.Duration(s.cfg.HTTP.AuditDays)*24*time.Hour, log)
	if s.Gate, err = access.NewGate(parts.Store, &s.cfg.HTTP); err != nil {
		return err
	}
	if s.Learner, err = learning.Open(ctx, s.Catalogue, log); err != nil {
		return err
	}
	s.Pipeline = pipeline.New(s.Catalogue, shelf, log)
	s.Handler = api.New(s.Parts)
	if s.shared != nil {
		return s.Pipeline.Join(s.shared)
	}
	return nil
}

// Close releases the data folder.
func (s *Service) Close() (err error) {
	if s.Catalogue != nil {
		err = errors.Join(s.Audit.Close(), s.Catalogue.Store.Close())
	}
	if s.shared != nil {
		s.shared.Close()
	}
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	return err
}

// ReadHierarchy reads the official IRMA code file, or returns the built-in crosswalk for "".
func ReadHierarchy(path string) (*irma.Hierarchy, error) {
	if path == "" {
		return irma.Builtin(), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("hierarchy: %w", err)
	}
	defer file.Close()
	hierarchy, err := irma.ReadHierarchy(file)
	if err != nil {
		return nil, fmt.Errorf("hierarchy %s: %w", path, err)
	}
	return hierarchy, nil
}

// OpenEncoder loads the pretrained encoder from a folder. For "" it takes the
// one that `akin encoder pull` installed, if any; for [config.NoEncoder], none.
func OpenEncoder(dir string) (tagger.Embedder, error) {
	if dir == config.NoEncoder {
		return nil, nil
	}
	encoder, err := weights.Open(cmp.Or(dir, weights.DefaultDir()))
	if dir == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return encoder, nil
}

// Package service puts Akin's parts together around a data folder, and runs them.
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
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/header"
	"example.com/akin/sidecar/learning"
	"example.com/akin/sidecar/pipeline"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/weights"
)

// The files of a data folder, besides the blobs.
const (
	lockFile     = "lock"
	tokenFile    = "admin-token"
	addressFile  = "server.json"
	streamFolder = "nats"
)

// Transient lists the folders that no backup needs. What the events in them tell of, reconciliation finds.
var Transient = []string{streamFolder}

// ErrInUse tells that another process has the data folder open.
var ErrInUse = errors.New("another Akin process is using the data folder")

// Service is an open data folder. Its API works at once; [Service.Serve] adds the ports and the pipeline.
type Service struct {
	api.Parts
	Handler http.Handler

	cfg     *config.Config
	lock    *flock.Flock
	started atomic.Bool
}

// Exists tells whether a folder holds an installation.
func Exists(data string) bool {
	_, err := os.Stat(filepath.Join(data, store.FileName))
	return err == nil
}

// Open opens the data folder, or creates it, for this process alone.
func Open(ctx context.Context, cfg *config.Config, log *slog.Logger) (*Service, error) {
	if err := os.MkdirAll(cfg.Data, 0o700); err != nil {
		return nil, fmt.Errorf("data folder: %w", err)
	}
	s := &Service{cfg: cfg, lock: flock.New(filepath.Join(cfg.Data, lockFile))}
	if locked, err := s.lock.TryLock(); !locked {
		return nil, fmt.Errorf("%w: %s", cmp.Or(err, ErrInUse), cfg.Data)
	}
	_ = os.Remove(filepath.Join(cfg.Data, addressFile)) // left by a server that was killed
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
	if parts.Store, err = store.Open(ctx, filepath.Join(s.cfg.Data, store.FileName)); err != nil {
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
	s.Pipeline = pipeline.New(s.Catalogue, log)
	s.Handler = api.New(s.Parts)
	return nil
}

// Close releases the data folder.
func (s *Service) Close() (err error) {
	if s.Catalogue != nil {
		err = errors.Join(s.Audit.Close(), s.Catalogue.Store.Close())
	}
	return errors.Join(err, s.lock.Close())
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
		return nil, fmt.Errorf("encoder: %w", err)
	}
	return encoder, nil
}

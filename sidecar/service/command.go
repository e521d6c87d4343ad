package service

import (
	"cmp"
	"context"
	"fmt"

	"example.com/akin/sidecar/config"
)

// A command that finds no server opens the installation itself. On one machine it then has to do the background work
// that its request needs. In a cluster it stands in for an API node, and leaves that to the workers.

// CheckExists returns an error if a configuration names a data folder that holds no installation.
func CheckExists(cfg *config.Config) error {
	if cfg.Clustered() {
		return nil
	}
	if err := CheckDatabaseNotLost(cfg.Data); err != nil {
		return err
	}
	if Exists(cfg.Data) {
		return nil
	}
	return fmt.Errorf("%s holds no catalogue; name one with --config or --data, "+
		"or start one with `akin import` or `akin serve`", cfg.Data)
}

// HasWorkers tells that other processes do the background work, even while this one does not serve.
func (s *Service) HasWorkers() bool { return s.storage.shared() }

// servingName is the name under which every node of a cluster announces itself while it serves.
const servingName = "serving"

// serving tells whether a server is running: this process, or any node of its cluster.
func (s *Service) serving(ctx context.Context) (bool, error) {
	if s.events != nil {
		return true, nil
	}
	return s.storage.db.Locks().Announced(ctx, servingName)
}

// URL returns the address under which a command calls [Service.Handler]. The links that the API makes start with it.
func (s *Service) URL() string {
	if s.HasWorkers() {
		return cmp.Or(s.cfg.HTTP.PublicURL, "http://"+s.cfg.HTTP.Listen)
	}
	return "http://akin"
}

// RunBackfills does an archive's backfills and sends its reports, as a server would, until ctx ends.
func (s *Service) RunBackfills(ctx context.Context, archive string) {
	if s.HasWorkers() {
		return
	}
	lane := s.parts.Ingest.Lane(archive)
	lane.ReadFeed(ctx)
	s.withReports(ctx, lane, func() { lane.Backfiller.Run(ctx) })
}

// RefreshOutdated tags the stored images with the present model, as a server would.
func (s *Service) RefreshOutdated(ctx context.Context) error {
	if s.HasWorkers() {
		return nil
	}
	_, err := s.parts.Catalogue.RefreshOutdated(ctx)
	return err
}

// FillFromRecords prepares the stored images for look-up as far as their records allow, as a server would.
func (s *Service) FillFromRecords(ctx context.Context) error {
	if s.HasWorkers() {
		return nil
	}
	return s.parts.Ingest.FillFromRecords(ctx)
}

package service

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"

	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/spool"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/blob"
	"example.com/akin/sidecar/store/ledger"
)

// storage is where an installation keeps its state: in a data folder, or in a cluster's PostgreSQL and NATS.
type storage struct {
	db    *store.Store
	blobs blob.Store
	shelf spool.Shelf
	// ledger is [ledger.None] in a cluster.
	ledger ledger.File
	// cluster is the connection to the NATS servers that the nodes share. It is nil on one machine.
	cluster *bus.Bus
	close   func() error
}

func openDataFolder(ctx context.Context, cfg *config.Config, _ *slog.Logger) (*storage, error) {
	lock, err := claimFolder(cfg.Data)
	if err != nil {
		return nil, err
	}
	if err := CheckDatabaseNotLost(cfg.Data); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	db, err := store.Open(ctx, filepath.Join(cfg.Data, store.FileName))
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	release := func() error { return errors.Join(db.Close(), lock.Close()) }
	ledgerFile, err := openLedger(ctx, cfg.Data, db)
	if err != nil {
		return nil, errors.Join(err, release())
	}
	return &storage{
		db:     db,
		blobs:  blob.Folder(cfg.Data),
		shelf:  spool.Disk(cfg.Data),
		ledger: ledgerFile,
		close:  release,
	}, nil
}

func joinCluster(ctx context.Context, cfg *config.Config, log *slog.Logger) (*storage, error) {
	db, err := store.OpenPostgres(ctx, string(cfg.Database.URL))
	if err != nil {
		return nil, err
	}
	cluster, err := bus.Open(cfg.NATS, "", log)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	leave := func() error {
		defer cluster.Close()
		return db.Close()
	}
	return &storage{db: db, blobs: cluster.Blobs, shelf: cluster.Spool, cluster: cluster, close: leave}, nil
}

// shared tells that other nodes use the storage too.
func (s *storage) shared() bool { return s.cluster != nil }

func (s *storage) newKeyIndex(c *catalogue.Catalogue) radiographs.KeyIndex {
	if s.shared() {
		return radiographs.IndexInDatabase(s.db)
	}
	return radiographs.IndexInMemory(c, s.db)
}

func (s *storage) newSpool(cfg *config.Config, signals background.Signals, log *slog.Logger) *spool.Spool {
	return spool.New(
		spool.Parts{Config: cfg, Store: s.db, Shelf: s.shelf, Shared: s.shared(), Signals: signals, Log: log},
	)
}

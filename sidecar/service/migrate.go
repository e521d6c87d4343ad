package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/blob"
)

// Moved tells what [Migrate] has copied.
type Moved struct {
	Rows   map[string]int `json:"rows"`
	Blobs  int            `json:"blobs"`
	Spool  int            `json:"spool"`
	Events int            `json:"events"`
}

// Migrate copies the stopped installation in a data folder into an empty cluster.
// The database is committed last, so a migration that is cut short can be started again.
func Migrate(ctx context.Context, cfg *config.Config, from string, log *slog.Logger) (moved Moved, err error) {
	if !cfg.Clustered() {
		return moved, errors.New("the configuration must be the cluster's, with database.url")
	}
	if err := CheckDatabaseNotLost(from); err != nil {
		return moved, err
	}
	if !Exists(from) {
		return moved, fmt.Errorf("%s holds no catalogue", from)
	}
	lock, err := lockFolder(from)
	if err != nil {
		return moved, fmt.Errorf("%w; stop it first", err)
	}
	defer lock.Close()
	if err := checkBuiltInArchiveEmpty(from); err != nil {
		return moved, err
	}

	// Opening a database or a stream changes it. Copies are opened, so that the data folder stays as it is.
	scratch, err := scratchFolder(cfg)
	if err != nil {
		return moved, err
	}
	defer os.RemoveAll(scratch)
	source, err := openCopy(ctx, from, scratch)
	if err != nil {
		return moved, err
	}
	defer source.Close()
	target, err := joinCluster(ctx, cfg, log)
	if err != nil {
		return moved, err
	}
	defer target.close() //nolint:errcheck // Whatever was moved has been committed by then.

	copyTheRest := func() error { return copyToNATS(ctx, target.cluster, from, scratch, &moved, log) }
	moved.Rows, err = store.Transfer(ctx, source, target.db, copyTheRest)
	if err != nil {
		return moved, err
	}

	// The spool may have had objects that the database did not know of yet.
	sharedSpool := target.newSpool(cfg, background.Signals{}, log)
	if err := sharedSpool.Sweep(ctx, time.Now()); err != nil {
		log.Warn("all has moved, but some pushed objects may wait for a worker to find them", "error", err)
	}
	return moved, nil
}

// checkBuiltInArchiveEmpty refuses a data folder whose built-in archive has files, which a migration would leave behind.
func checkBuiltInArchiveEmpty(data string) error {
	folder := filepath.Join(data, config.Received)
	files, err := filesBelow(folder)
	if err != nil {
		return err
	}
	if len(files) > 0 {
		const message = "the built-in archive holds %d files, and a cluster has no place for them; " +
			"send %s to a PACS, and move it out of the data folder"
		return fmt.Errorf(message, len(files), folder)
	}
	return nil
}

// scratchFolder makes a temporary folder within this node's data folder.
func scratchFolder(cfg *config.Config) (string, error) {
	if err := os.MkdirAll(cfg.Data, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(cfg.Data, ".migrate-")
}

// openCopy copies a database that nobody has open, and opens the copy.
func openCopy(ctx context.Context, from, scratch string) (*store.Store, error) {
	if err := copyFile(from, scratch, store.FileName); err != nil {
		return nil, err
	}
	// There is a write-ahead log only after a crash.
	err := copyFile(from, scratch, store.FileName+"-wal")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return store.Open(ctx, filepath.Join(scratch, store.FileName))
}

// copyFile copies the file of a name from one folder to another.
func copyFile(from, to, name string) error {
	file, err := os.Open(filepath.Join(from, name))
	if err != nil {
		return err
	}
	err = blob.WriteFrom(filepath.Join(to, name), file, 0o600)
	return errors.Join(err, file.Close())
}

package backup

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/service"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/blob"
)

// Restore unpacks a backup file as the configured data folder, which must be absent or empty.
// If it fails, it leaves the folder empty.
func Restore(ctx context.Context, cfg *config.Config, path string) error {
	if cfg.Clustered() {
		return errCluster
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := service.CheckOwner(cfg.Data); err != nil {
		return err
	}
	if err := makeEmptyFolder(cfg.Data); err != nil {
		return err
	}

	if err := unpack(ctx, tar.NewReader(file), cfg.Data); err != nil {
		return errors.Join(err, removeContents(cfg.Data))
	}
	if err := prepareDatabase(ctx, filepath.Join(cfg.Data, store.FileName)); err != nil {
		return errors.Join(err, removeContents(cfg.Data))
	}
	return nil
}

// makeEmptyFolder makes a folder if need be. It refuses one that holds anything.
func makeEmptyFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty; move it aside first", folder)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.MkdirAll(folder, 0o700)
}

// removeContents empties a folder as far as it can. The folder itself stays, as it may be a mount point.
func removeContents(folder string) error {
	entries, _ := os.ReadDir(folder)
	var failures []error
	for _, entry := range entries {
		failures = append(failures, os.RemoveAll(filepath.Join(folder, entry.Name())))
	}
	return errors.Join(failures...)
}

// unpack writes the entries of a backup into a data folder, up to the database, which is the last.
func unpack(ctx context.Context, backup *tar.Reader, data string) error {
	for ctx.Err() == nil {
		entry, err := backup.Next()
		if err != nil {
			return fmt.Errorf("not a whole Akin backup: %w", err)
		}
		if entry.Typeflag != tar.TypeReg || !filepath.IsLocal(entry.Name) {
			return fmt.Errorf("not an Akin backup: it holds %q", entry.Name)
		}
		path := filepath.Join(data, entry.Name)
		if err := blob.WriteFrom(path, backup, 0o600); err != nil {
			return fmt.Errorf("unpacking %s: %w", entry.Name, err)
		}
		if err := os.Chtimes(path, entry.ModTime, entry.ModTime); err != nil {
			return err
		}
		if entry.Name == store.FileName {
			return nil
		}
	}
	return ctx.Err()
}

// prepareDatabase checks a restored database. It also has the next server reconcile with every archive at once,
// to catch up with what has happened since the backup.
func prepareDatabase(ctx context.Context, path string) error {
	db, err := store.Open(ctx, path)
	if err != nil {
		return err
	}
	if err := db.Verify(ctx); err != nil {
		return errors.Join(err, db.Close())
	}
	err = ingest.RequestReconciliation(ctx, db)
	return errors.Join(err, db.Close())
}

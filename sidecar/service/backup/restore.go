package backup

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/erasure"
	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/service"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/blob"
	"example.com/akin/sidecar/store/ledger"
)

// Source names the files to restore from.
type Source struct {
	Backup string
	// Ledger is needed only if the ledger is neither in the data folder nor where it was at the time of the backup.
	Ledger string
}

// Restored tells how a restore has left the installation.
type Restored struct {
	// Unconfirmed tells that only the built-in administrator is let in, as the ledger was not found whole.
	Unconfirmed bool
	// hasForgotten tells that the ledger lists patients to erase.
	hasForgotten bool
}

// Restore unpacks a backup as the configured data folder, which must be absent or hold nothing but a ledger.
// It erases the patients whom the ledger lists. If unpacking fails, it leaves only the ledger in the folder.
func Restore(ctx context.Context, cfg *config.Config, source Source, log *slog.Logger) (Restored, error) {
	if cfg.Clustered() {
		return Restored{}, errCluster
	}
	file, err := os.Open(source.Backup)
	if err != nil {
		return Restored{}, err
	}
	defer file.Close()
	search, err := newLedgerSearch(cfg.Data, source.Ledger, log)
	if err != nil {
		return Restored{}, err
	}
	if err := service.CheckOwner(cfg.Data); err != nil {
		return Restored{}, err
	}
	if err := makeEmptyFolder(cfg.Data); err != nil {
		return Restored{}, err
	}

	restored, err := fillFolder(ctx, tar.NewReader(file), cfg, search)
	if err != nil {
		return Restored{}, errors.Join(err, removeContents(cfg.Data))
	}
	if restored.hasForgotten {
		eraseForgotten(ctx, cfg, log)
	}
	return restored, nil
}

// fillFolder unpacks a backup. The database gets its name only once it is prepared, so that a restore which is killed
// leaves no installation that lets revoked tokens in.
func fillFolder(ctx context.Context, backup *tar.Reader, cfg *config.Config, search ledgerSearch) (Restored, error) {
	data := cfg.Data
	if err := unpack(ctx, backup, data); err != nil {
		return Restored{}, err
	}
	path := filepath.Join(data, unpreparedDatabase)
	info, err := os.Stat(path)
	if err != nil {
		return Restored{}, err
	}
	search.backedUp = info.ModTime()

	db, err := store.Open(ctx, path)
	if err != nil {
		return Restored{}, err
	}
	restored, err := prepareDatabase(ctx, db, search)
	if err == nil {
		err = catchUpAtStart(ctx, db, cfg)
	}
	if err := errors.Join(err, db.Close()); err != nil {
		return Restored{}, err
	}
	return restored, os.Rename(path, filepath.Join(data, store.FileName))
}

// unpreparedDatabase is the name of the database from when it is unpacked until it is prepared.
const unpreparedDatabase = store.FileName + ".restoring"

// eraseForgotten opens the installation, which applies the ledger.
// If that fails, as for a model file that is not in place yet, the first command or server that opens it does so.
func eraseForgotten(ctx context.Context, cfg *config.Config, log *slog.Logger) {
	s, err := service.Open(ctx, cfg, log)
	if err == nil {
		err = s.Close()
	}
	if err != nil {
		log.Warn("the forgotten patients will be erased when Akin next starts, as it cannot start now", "error", err)
	}
}

// contents lists what a folder holds, apart from the ledger.
func contents(folder string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(folder)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ledger.FileName }), err
}

// makeEmptyFolder makes a folder if need be. It refuses one that holds anything but a ledger.
func makeEmptyFolder(folder string) error {
	entries, err := contents(folder)
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty; first move aside all in it but the file %q", folder, ledger.FileName)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.MkdirAll(folder, 0o700)
}

// removeContents empties a folder as far as it can, but for the ledger. The folder stays, as it may be a mount point.
func removeContents(folder string) error {
	entries, _ := contents(folder)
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
		isLedger := filepath.Clean(entry.Name) == ledger.FileName
		if entry.Typeflag != tar.TypeReg || !filepath.IsLocal(entry.Name) || isLedger {
			return fmt.Errorf("not an Akin backup: it holds %q", entry.Name)
		}
		path := filepath.Join(data, entry.Name)
		if entry.Name == store.FileName {
			path = filepath.Join(data, unpreparedDatabase)
		}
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

// catchUpAtStart has the next server hear again of the events that waited at the time of the backup, and reconcile with
// every archive at once.
func catchUpAtStart(ctx context.Context, db *store.Store, cfg *config.Config) error {
	for name := range cfg.Archives {
		if err := archive.Rewind(ctx, archive.NotesOf(db, name)); err != nil {
			return err
		}
	}
	if err := ingest.ExpectReplay(ctx, db); err != nil {
		return err
	}
	return ingest.RequestReconciliation(ctx, db)
}

// prepareDatabase checks a restored database, and ends its sessions. It locks the users out unless the whole ledger is
// found.
func prepareDatabase(ctx context.Context, db *store.Store, search ledgerSearch) (restored Restored, err error) {
	if err := db.Verify(ctx); err != nil {
		return restored, err
	}
	if err := db.DeleteLogins(ctx); err != nil {
		return restored, err
	}
	if err := db.StartRevisionEpoch(ctx); err != nil {
		return restored, err
	}
	if err := erasure.RepeatAll(ctx, db); err != nil {
		return restored, err
	}

	search.recorded, err = service.RecordedLedger(ctx, db)
	if err != nil {
		return restored, err
	}
	entries, complete, err := search.collect()
	if err != nil {
		return restored, err
	}
	if !complete {
		if err := access.RequireConfirmation(ctx, db); err != nil {
			return restored, err
		}
	}
	restored.hasForgotten = len(entries.Values(ledger.ForgottenPatient)) > 0
	// The backup may itself be of an installation that awaited confirmation.
	restored.Unconfirmed, err = access.AwaitsConfirmation(ctx, db)
	return restored, err
}

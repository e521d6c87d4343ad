package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// SnapshotPrefix starts the name of the folder, within the data folder, in which a backup keeps its snapshot.
const SnapshotPrefix = ".backup-"

// Snapshot copies a SQLite file as it is at one moment, while another process may be writing to it.
func Snapshot(ctx context.Context, from, to string) error {
	db, err := openReadOnly(from)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, `VACUUM INTO $1`, to)
	return errors.Join(err, db.Close())
}

// RemoveSnapshots removes the snapshots that killed backups have left in a data folder.
// A backup that is running may then fail.
func RemoveSnapshots(data string) error {
	left, err := fs.Glob(os.DirFS(data), SnapshotPrefix+"*")
	for _, name := range left {
		err = errors.Join(err, os.RemoveAll(filepath.Join(data, name)))
	}
	return err
}

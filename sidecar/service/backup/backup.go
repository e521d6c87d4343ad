// Package backup copies a data folder into one tar file while a server works on it, and restores such a file.
package backup

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/spool"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/service"
	"example.com/akin/sidecar/store"
)

var errCluster = errors.New("a cluster keeps nothing in its data folder; " +
	"use pg_dump and pg_restore for its database, " +
	"and `nats stream backup` and `restore` for the streams OBJ_akin-blobs and OBJ_akin-spool, " +
	"as docs/cluster.md describes")

// Summary tells what a backup holds.
type Summary struct {
	Images int   `json:"images"`
	Bytes  int64 `json:"bytes"`
	// MissingCopies lists those of the images that the backup has without their working copy.
	MissingCopies []MissingCopy `json:"missing_copies,omitempty"`
}

// Create writes a backup of the configured data folder to a new file. The file appears only once it is whole.
func Create(ctx context.Context, cfg *config.Config, path string) (Summary, error) {
	if cfg.Clustered() {
		return Summary{}, errCluster
	}
	if err := service.CheckExists(cfg); err != nil {
		return Summary{}, err
	}
	if _, err := os.Lstat(path); err == nil {
		return Summary{}, fmt.Errorf("%s exists, and is left alone", path)
	}

	w := &writer{data: cfg.Data}
	err := writeWhole(path, func(file io.Writer) error {
		w.tar = tar.NewWriter(file)
		return w.writeAll(ctx)
	})
	if err != nil {
		return Summary{}, err
	}
	return w.summary, nil
}

// writer writes the backup of one data folder.
type writer struct {
	tar     *tar.Writer
	data    string
	summary Summary
}

// writeAll writes every entry, in an order that keeps the backup consistent while a server changes the folder.
func (w *writer) writeAll(ctx context.Context) error {
	// The snapshot is kept within the data folder, because it holds patient data and may be large.
	service.RemoveAbandonedWorkFolders(w.data, store.SnapshotPrefix)
	scratch, err := service.NewWorkFolder(w.data, store.SnapshotPrefix)
	if err != nil {
		return err
	}
	defer scratch.Close()

	// The spool comes first. A pushed object moves on from there, so it is met at least once.
	if err := w.addFolder(ctx, spool.FolderName, nil); err != nil {
		return err
	}

	// The snapshot comes before the other files. Each file that it names was written before it was taken,
	// and so is there to be copied, unless it has been deleted since.
	snapshot := filepath.Join(scratch.Path, store.FileName)
	if err := store.Snapshot(ctx, filepath.Join(w.data, store.FileName), snapshot); err != nil {
		return err
	}
	if err := w.addWorkingCopies(ctx, snapshot); err != nil {
		return err
	}
	alreadyAdded := []string{spool.FolderName, record.WorkingCopyFolder}
	if err := w.addFolder(ctx, ".", slices.Concat(alreadyAdded, service.Transient)); err != nil {
		return err
	}

	// The database is the last entry, so a backup that has it is whole.
	if err := w.addFile(scratch.Path, store.FileName); err != nil {
		return err
	}
	return w.tar.Close()
}

// addFolder adds the files below a folder of the data folder. It leaves out what is hidden, the folders in skip,
// and the files at the top of the data folder, such as the live database, the lock and the administrator's token.
func (w *writer) addFolder(ctx context.Context, folder string, skip []string) error {
	return fs.WalkDir(os.DirFS(w.data), folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && name != "." {
			hidden := strings.HasPrefix(entry.Name(), ".")
			if entry.IsDir() && (hidden || slices.Contains(skip, name)) {
				return fs.SkipDir
			}
			atTop := !strings.Contains(name, "/")
			if entry.Type().IsRegular() && !hidden && !atTop {
				err = w.addFile(w.data, name)
			}
		}
		// The folder may never have been made, and the server may delete a file during the walk.
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return ctx.Err()
	})
}

// addFile adds the file that has this name below root, as an entry of the same name.
func (w *writer) addFile(root, name string) error {
	file, err := os.Open(filepath.Join(root, name))
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// The PAX format keeps the exact time, by which a folder archive recognises its files.
	header := &tar.Header{Name: name, Size: info.Size(), Mode: 0o600, ModTime: info.ModTime(), Format: tar.FormatPAX}
	if err := w.tar.WriteHeader(header); err != nil {
		return err
	}
	w.summary.Bytes += info.Size()
	_, err = io.CopyN(w.tar, file, info.Size())
	return err
}

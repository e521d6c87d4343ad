// Package backup copies a data folder into one tar file while a server works on it, and back.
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

	"example.com/akin/sidecar/blob"
	"example.com/akin/sidecar/pipeline"
	"example.com/akin/sidecar/receive"
	"example.com/akin/sidecar/service"
	"example.com/akin/sidecar/store"
)

// Summary tells what a backup holds.
type Summary struct {
	Images int   `json:"images"`
	Bytes  int64 `json:"bytes"`
}

// The database is the last entry, so a backup that has it is whole.
const database = store.FileName

// Write writes the backup of a data folder. The folders in skip are left out,
// and so is every file at the top, but for a snapshot of the database.
func Write(ctx context.Context, data string, skip []string, out io.Writer) (summary Summary, err error) {
	scratch, err := os.MkdirTemp(data, store.SnapshotPrefix) // not elsewhere: it holds patient data, and may be large
	if err != nil {
		return summary, err
	}
	defer os.RemoveAll(scratch)
	w := &writer{Writer: tar.NewWriter(out)}
	// The spool comes first: a pushed object moves on from there, so it is met at least once.
	if err := w.addFiles(ctx, data, receive.FolderName, nil); err != nil {
		return summary, err
	}
	if err := store.Snapshot(ctx, filepath.Join(data, database), filepath.Join(scratch, database)); err != nil {
		return summary, err
	}
	// What the snapshot names was written before it, so the files that are there now include it, unless deleted since.
	if summary.Images, err = w.addImages(ctx, data, filepath.Join(scratch, database)); err != nil {
		return summary, err
	}
	if err = w.addFiles(ctx, data, ".", append(skip, receive.FolderName, store.ImageFolder)); err == nil {
		err = w.add(scratch, database)
	}
	summary.Bytes = w.bytes
	return summary, errors.Join(err, w.Close())
}

// addFiles adds the files in the subfolders below root, but for hidden ones.
func (w *writer) addFiles(ctx context.Context, data, root string, skip []string) error {
	return fs.WalkDir(os.DirFS(data), root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case entry.IsDir() && (slices.Contains(skip, name) || entry.Name()[0] == '.'):
			return fs.SkipDir
		case entry.Type().IsRegular() && strings.Contains(name, "/") && entry.Name()[0] != '.':
			err = w.add(data, name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		return errors.Join(err, ctx.Err())
	})
}

type writer struct {
	*tar.Writer
	bytes int64
}

func (w *writer) add(root, name string) error {
	file, err := os.Open(filepath.Join(root, name))
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// A PAX header keeps the exact time, by which a folder archive knows its files.
	if err := w.WriteHeader(&tar.Header{Name: name, Size: info.Size(), Mode: 0o600, ModTime: info.ModTime(), Format: tar.FormatPAX}); err != nil {
		return err
	}
	w.bytes += info.Size()
	_, err = io.CopyN(w, file, info.Size())
	return err
}

// addImages adds the snapshot's working copies, and drops from it the images that have gone since it was taken.
func (w *writer) addImages(ctx context.Context, data, snapshot string) (n int, err error) {
	db, err := store.Open(ctx, snapshot)
	if err != nil {
		return 0, err
	}
	err = db.Pages(ctx, store.Selection{}, func(page []*store.Instance) error {
		for _, i := range page {
			err := w.add(data, i.WorkingCopy())
			if errors.Is(err, fs.ErrNotExist) {
				err = db.Update(ctx, func(tx *store.Tx) error {
					return errors.Join(tx.Withdraw(ctx, i.Archive, i.SOPInstanceUID), tx.Delete(ctx, i.ID))
				})
			} else {
				n++
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return n, errors.Join(err, db.Close())
}

// Restore unpacks a backup as a data folder, which must not exist or be empty. It leaves nothing behind if it fails.
func Restore(ctx context.Context, in io.Reader, data string) error {
	if err := service.CheckOwner(data); err != nil {
		return err
	}
	if entries, err := os.ReadDir(data); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; move it aside first", data)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(data, 0o700); err != nil {
		return err
	}
	err := unpack(ctx, tar.NewReader(in), data)
	if err == nil {
		err = prepare(ctx, filepath.Join(data, database))
	}
	if err != nil {
		entries, _ := os.ReadDir(data)
		for _, entry := range entries {
			err = errors.Join(err, os.RemoveAll(filepath.Join(data, entry.Name())))
		}
	}
	return err
}

func prepare(ctx context.Context, path string) error {
	db, err := store.Open(ctx, path)
	if err != nil {
		return err
	}
	return errors.Join(db.Verify(ctx), pipeline.ReconcileSoon(ctx, db), db.Close())
}

func unpack(ctx context.Context, r *tar.Reader, data string) error {
	for ctx.Err() == nil {
		entry, err := r.Next()
		if err != nil {
			return fmt.Errorf("not a whole Akin backup: %w", err)
		}
		if entry.Typeflag != tar.TypeReg || !filepath.IsLocal(entry.Name) {
			return fmt.Errorf("not an Akin backup: it holds %q", entry.Name)
		}
		path := filepath.Join(data, entry.Name)
		if err := blob.WriteFrom(path, r, 0o600); err != nil {
			return fmt.Errorf("unpacking %s: %w", entry.Name, err)
		}
		if err := os.Chtimes(path, entry.ModTime, entry.ModTime); err != nil || entry.Name == database {
			return err
		}
	}
	return ctx.Err()
}

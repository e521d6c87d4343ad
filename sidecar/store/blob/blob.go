// Package blob keeps the objects that are too large for the database: working copies and models.
package blob

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Store keeps objects under slash-separated names: a [Folder] on one machine, NATS in a cluster.
type Store interface {
	// Put returns once the object can no longer be lost.
	Put(ctx context.Context, name string, data []byte) error
	// Get returns an error that matches [fs.ErrNotExist] if there is no such object,
	// and one that matches [fs.ErrInvalid] if the store itself finds that the object is corrupt.
	Get(ctx context.Context, name string) ([]byte, error)
	// Has tells whether there is such an object, without reading it.
	Has(ctx context.Context, name string) (bool, error)
	// Delete removes an object, if it exists.
	Delete(ctx context.Context, name string) error
}

// Folder is the path of a folder that keeps each object as a file. The object's name is the path below it.
type Folder string

func (f Folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

// partialPath is where an object lies until it is complete. It follows from the name, so that the next Put or Delete
// takes away what a killed process has left of a patient's picture.
func (f Folder) partialPath(name string) string {
	dir, file := filepath.Split(f.path(name))
	return filepath.Join(dir, partialPrefix+file)
}

// Put stores an object, and returns once it would survive a power cut. Two calls for one name must not overlap.
func (f Folder) Put(_ context.Context, name string, data []byte) error {
	const mode = 0o600
	create := func() (*os.File, error) {
		return os.OpenFile(f.partialPath(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	}
	return writeThrough(create, f.path(name), bytes.NewReader(data), mode)
}

// Get returns an error that matches [fs.ErrNotExist] if there is no such object.
func (f Folder) Get(_ context.Context, name string) ([]byte, error) {
	return os.ReadFile(f.path(name))
}

// Has tells whether there is such an object, without reading it.
func (f Folder) Has(_ context.Context, name string) (bool, error) {
	_, err := os.Stat(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// Delete removes an object, if it exists.
func (f Folder) Delete(_ context.Context, name string) error {
	for _, path := range []string{f.partialPath(name), f.path(name)} {
		err := os.Remove(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// partialPrefix starts the name of a file that is not yet complete.
const partialPrefix = ".partial-"

// WriteFile writes a file durably and all at once, making its folders as
// needed. Until it is complete, the file has a hidden name.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	return WriteFrom(path, bytes.NewReader(data), mode)
}

// WriteFrom is [WriteFile] for content that is too large to hold in memory.
func WriteFrom(path string, content io.Reader, mode fs.FileMode) error {
	create := func() (*os.File, error) { return os.CreateTemp(filepath.Dir(path), partialPrefix+"*") }
	return writeThrough(create, path, content, mode)
}

// writeThrough fills the file that create makes in the folder of path, and then renames it to path.
func writeThrough(create func() (*os.File, error), path string, content io.Reader, mode fs.FileMode) error {
	dir := filepath.Dir(path)
	// Whoever may read the file may enter its folders: each read bit is copied to the execute bit beside it.
	dirMode := mode | (mode&0o444)>>2
	if err := makeDir(dir, dirMode); err != nil {
		return err
	}
	file, err := create()
	if err != nil {
		return err
	}
	_, copyErr := io.Copy(file, content)
	syncErr := file.Sync()
	closeErr := file.Close()
	chmodErr := os.Chmod(file.Name(), mode)
	err = errors.Join(copyErr, syncErr, closeErr, chmodErr)
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return syncDir(dir)
}

// makeDir is [os.MkdirAll], but each new folder is durable in its parent.
func makeDir(dir string, mode fs.FileMode) error {
	_, err := os.Stat(dir)
	isRoot := dir == filepath.Dir(dir)
	if !errors.Is(err, fs.ErrNotExist) || isRoot {
		return err
	}
	if err := makeDir(filepath.Dir(dir), mode); err != nil {
		return err
	}
	if err := os.Mkdir(dir, mode); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncDir(filepath.Dir(dir))
}

// syncDir makes the entries of a folder durable.
func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		// Windows cannot sync a folder, but NTFS journals the rename.
		return nil
	}
	handle, err := os.Open(dir)
	if err != nil {
		return err
	}
	syncErr := handle.Sync()
	return errors.Join(syncErr, handle.Close())
}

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

// Put stores an object, and returns once it would survive a power cut.
func (f Folder) Put(_ context.Context, name string, data []byte) error {
	return WriteFile(f.path(name), data, 0o600)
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
	if err := os.Remove(f.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// WriteFile writes a file durably and all at once, making its folders as
// needed. Until it is complete, the file has a hidden name.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	return WriteFrom(path, bytes.NewReader(data), mode)
}

// WriteFrom is [WriteFile] for content that is too large to hold in memory.
func WriteFrom(path string, content io.Reader, mode fs.FileMode) error {
	dir := filepath.Dir(path)
	// Whoever may read the file may enter its folders: each read bit is copied to the execute bit beside it.
	dirMode := mode | (mode&0o444)>>2
	if err := makeDir(dir, dirMode); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, ".partial-*")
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

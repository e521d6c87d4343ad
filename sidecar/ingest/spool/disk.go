package spool

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/akin/sidecar/store/blob"
)

// disk is a shelf in a data folder.
type disk struct {
	blob.Folder
	dataFolder string
}

// Disk returns the shelf of a data folder.
func Disk(data string) Shelf {
	return disk{Folder: blob.Folder(filepath.Join(data, FolderName)), dataFolder: data}
}

func (d disk) path(name string) string {
	return filepath.Join(string(d.Folder), filepath.FromSlash(name))
}

func (d disk) Write(_ context.Context, name string, content io.Reader) error {
	return blob.WriteFrom(d.path(name), content, 0o600)
}

func (d disk) Survey(ctx context.Context) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(string(d.Folder)), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
			return err
		case strings.HasPrefix(entry.Name(), "."):
			// It is the temporary file of a Write that was interrupted.
			return d.Delete(ctx, name)
		}
		names = append(names, name)
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return names, nil
	}
	return names, err
}

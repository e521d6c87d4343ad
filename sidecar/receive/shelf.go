package receive

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/akin/sidecar/blob"
)

// Shelf is where the bytes of the spool lie, under slash-separated names.
type Shelf interface {
	// Write returns once the whole content would survive a power cut. If it fails, nothing has the name.
	Write(ctx context.Context, name string, content io.Reader) error
	// Get returns an error that matches [fs.ErrNotExist] if nothing has the name.
	Get(ctx context.Context, name string) ([]byte, error)
	// View lends the content to look, which must keep no part of it.
	View(ctx context.Context, name string, look func([]byte) error) error
	// Delete removes an object, if it exists.
	Delete(ctx context.Context, name string) error
	// Survey lists all names, and clears away what an interrupted Write has left. On a disk, no Write runs meanwhile.
	Survey(ctx context.Context) ([]string, error)
	// Room returns the free and the total bytes of the medium, or two zeros if they are unknown.
	Room() (free, total int64)
}

// FolderName is the spool's folder within the data folder.
const FolderName = "spool"

// disk is a shelf in a data folder.
type disk struct {
	blob.Folder
	data string
}

// Disk returns the shelf of a data folder.
func Disk(data string) Shelf { return disk{blob.Folder(filepath.Join(data, FolderName)), data} }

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

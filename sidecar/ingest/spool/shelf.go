package spool

import (
	"context"
	"io"
)

// Shelf stores the files of the spool, under slash-separated names. It is a folder on one machine, and a NATS object
// store in a cluster.
type Shelf interface {
	// Write returns once the whole content would survive a power cut. If it fails, nothing has the name.
	Write(ctx context.Context, name string, content io.Reader) error
	// Get returns an error that matches [fs.ErrNotExist] if nothing has the name.
	Get(ctx context.Context, name string) ([]byte, error)
	// View calls look with the content, which is valid only during that call.
	View(ctx context.Context, name string, look func([]byte) error) error
	// Delete removes an object, if it exists.
	Delete(ctx context.Context, name string) error
	// Survey lists all names, and deletes what an interrupted Write has left. On a disk, no Write may run meanwhile.
	Survey(ctx context.Context) ([]string, error)
	// Room returns the free and the total bytes of the medium, or two zeros if they are unknown.
	Room() (free, total int64)
}

// FolderName is the spool's folder within the data folder.
const FolderName = "spool"

// Package catalogue is the set of images that Akin knows. It adds, changes, removes and lists them, in the same way
// for every kind of image. What is particular to a kind is behind the interface [Kind].
//
// Nothing else writes an image's record, and so these always hold:
//   - Changes of one image happen one after another, on every node.
//   - A record, all that its kind derives from it, and its reports are committed together.
//   - People's work belongs to a picture, and outlives the records that have it.
//   - Nothing on the blocklist is saved.
//   - The indexes in memory follow each commit.
package catalogue

import (
	"context"
	"log/slog"
	"sync/atomic"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/blob"
	"example.com/akin/sidecar/store/lock"
)

// Parts is what a catalogue is made of.
type Parts struct {
	Config   *config.Config
	Store    *store.Store
	Blobs    blob.Store
	Outbox   *outbox.Outbox
	Priority *background.Priority
	Log      *slog.Logger
}

// Catalogue is safe for concurrent use, once its kinds are registered.
type Catalogue struct {
	cfg      *config.Config
	db       *store.Store
	locks    *lock.Table
	blobs    blob.Store
	outbox   *outbox.Outbox
	priority *background.Priority
	log      *slog.Logger

	kinds   map[record.Kind]Kind
	mirrors mirrors
	// listIndex holds a [store.ListIndex] once one is loaded.
	listIndex atomic.Pointer[store.ListIndex]
	// outdated is raised when stored images may need to be described again.
	outdated background.Signal
}

// New returns a catalogue that knows no kind of image yet.
func New(parts Parts) *Catalogue {
	return &Catalogue{
		cfg:      parts.Config,
		db:       parts.Store,
		locks:    parts.Store.Locks(),
		blobs:    parts.Blobs,
		outbox:   parts.Outbox,
		priority: parts.Priority,
		log:      parts.Log,
		kinds:    map[record.Kind]Kind{},
	}
}

// WithLock keeps all other changes away from the image with a UID while do runs. The image need not exist.
// The function must not change an image through the catalogue, as that takes a lock too.
func (c *Catalogue) WithLock(ctx context.Context, uid string, do func(context.Context) error) error {
	ctx, unlock, err := c.locks.Lock(ctx, "image "+uid)
	if err != nil {
		return err
	}
	defer unlock()
	return do(ctx)
}

package catalogue

import (
	"context"
	"sync"
	"sync/atomic"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Mirror keeps an index in memory in step with the stored images of one kind.
//
// The database holds the truth, and gives every change of an image a revision. A mirror reads the images that have
// been revised since it last looked, whichever process changed them. It reads nothing before the first
// [Mirror.Sync], since most commands never search. From then on it also follows each commit of this process.
type Mirror struct {
	db    *store.Store
	kind  record.Kind
	index Index

	// reading is held while the index is brought up to date.
	reading  sync.Mutex
	loaded   atomic.Bool
	revision atomic.Int64
}

// Index is how a [Mirror] fills an index. The mirror makes one call at a time.
type Index struct {
	// Load reads all the images of the kind.
	Load func(ctx context.Context) error
	// Update reads the images that were added, changed or removed after a revision.
	Update func(ctx context.Context, after int64) error
}

// mirrors are all those of a catalogue.
type mirrors struct {
	mu  sync.Mutex
	all []*Mirror
}

// NewMirror returns a mirror that keeps an index of a kind of image.
func (c *Catalogue) NewMirror(kind record.Kind, index Index) *Mirror {
	mirror := &Mirror{db: c.db, kind: kind, index: index}
	c.mirrors.mu.Lock()
	defer c.mirrors.mu.Unlock()
	c.mirrors.all = append(c.mirrors.all, mirror)
	return mirror
}

// Loaded tells whether the index has been filled.
func (m *Mirror) Loaded() bool { return m.loaded.Load() }

// Sync returns once the index has every change that was committed before the call.
func (m *Mirror) Sync(ctx context.Context) error {
	latest, err := m.db.Revision(ctx, m.kind)
	if err != nil || m.has(latest) {
		return err
	}
	m.reading.Lock()
	defer m.reading.Unlock()
	if m.has(latest) {
		return nil
	}

	// A caller who gives up must not undo a long first reading that others wait for.
	ctx = context.WithoutCancel(ctx)
	if !m.Loaded() {
		if err := m.index.Load(ctx); err != nil {
			return err
		}
		m.revision.Store(latest)
		m.loaded.Store(true)
		// The commits during the reading saw a mirror that was not loaded, and passed it over.
		if latest, err = m.db.Revision(ctx, m.kind); err != nil || m.has(latest) {
			return err
		}
	}
	if err := m.index.Update(ctx, m.revision.Load()); err != nil {
		return err
	}
	m.revision.Store(latest)
	return nil
}

func (m *Mirror) has(revision int64) bool { return m.Loaded() && m.revision.Load() >= revision }

// followCommit brings the loaded indexes of a kind up to date, once a transaction has been committed.
func (c *Catalogue) followCommit(ctx context.Context, tx *store.Tx, kind record.Kind) {
	tx.AfterCommit(func() {
		c.mirrors.mu.Lock()
		all := c.mirrors.all
		c.mirrors.mu.Unlock()

		for _, mirror := range all {
			if mirror.kind != kind || !mirror.Loaded() {
				continue
			}
			if err := mirror.Sync(context.WithoutCancel(ctx)); err != nil {
				c.log.Warn("an index lacks a change, which it will read with the next", "kind", kind, "error", err)
			}
		}
	})
}

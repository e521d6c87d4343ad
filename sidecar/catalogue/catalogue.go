// Package catalogue holds the rules for what Akin knows: how an image is added,
// tagged, corrected, found and removed, and when a report is due. The pipeline,
// the API and the command line all go through it.
package catalogue

import (
	"context"
	"sync/atomic"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/atlas"
	"example.com/akin/sidecar/blob"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/header"
	"example.com/akin/sidecar/store"
)

// Parts is what a catalogue is made of.
type Parts struct {
	Config    *config.Config
	Store     *store.Store
	Blobs     blob.Store
	Hierarchy *irma.Hierarchy
	Labeller  *header.Labeller
	// Encoder is nil where none is installed.
	Encoder tagger.Embedder
}

// Catalogue is safe for concurrent use.
type Catalogue struct {
	Parts
	// ReportsDue rings when a report has been put in the outbox, and ModelChanged when tags have gone stale.
	ReportsDue, ModelChanged Bell

	// Atlas is the index of the cervigrams.
	Atlas atlas.Atlas
	// Precedence puts searches before ingest.
	Precedence Precedence

	model atomic.Pointer[Model]
}

// Model is the model that tags.
type Model struct {
	*tagger.Model
	Name string
	// Approved tells that its answers may enter patients' records.
	Approved bool
}

// New returns a catalogue with no model.
func New(parts Parts) *Catalogue {
	return &Catalogue{Parts: parts}
}

// Lock keeps all other changes away from the image with a UID, from reading its record to saving it.
// Hold only one at a time. It is a [store.Store.Lock].
func (c *Catalogue) Lock(ctx context.Context, uid string) (held context.Context, unlock func(), err error) {
	return c.Store.Lock(ctx, "image "+uid)
}

// Model returns the model that tags, or nil.
func (c *Catalogue) Model() *Model { return c.model.Load() }

// SetModel tags with a model from now on. [Catalogue.Refresh] catches up on the stored images.
func (c *Catalogue) SetModel(m *Model) {
	c.model.Store(m)
	c.ModelChanged.Ring()
}

// Versions names the present model and encoder.
func (c *Catalogue) Versions() (v store.Versions) {
	if m := c.Model(); m != nil {
		v.Model = m.Name
	}
	if c.Encoder != nil {
		v.Encoder = c.Encoder.Name()
	}
	return v
}

package radiographs

import (
	"context"
	"slices"

	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Model is a model that is loaded, and can tag.
type Model struct {
	*tagger.Model
	Name string
	// Approved tells that its answers may enter patients' records.
	Approved bool
}

// Model returns the model that tags, or nil.
func (r *Radiographs) Model() *Model { return r.model.Load() }

// SetModel tags with a model from now on, or with none. The stored images become outdated.
func (r *Radiographs) SetModel(m *Model) {
	r.model.Store(m)
	r.parts.Catalogue.NoteOutdated()
}

// Versions names the present model and encoder.
func (r *Radiographs) Versions() record.Versions {
	var versions record.Versions
	if model := r.Model(); model != nil {
		versions.Model = model.Name
	}
	if r.parts.Encoder != nil {
		versions.Encoder = r.parts.Encoder.Name()
	}
	return versions
}

var errModelChanged = record.WithPlainText(
	record.Conflict("this node has yet to load the cluster's active model; try again, and see its log if this lasts"),
	"Akin is changing to another model; try again in a moment",
)

// checkActiveModel fails a transaction that would save or report the tag of a model that is no longer the active one.
// That happens when another node has chosen, removed or approved a model, and this one has yet to follow.
// The model given is the one that was loaded when the image's description began. The node may have followed meanwhile.
func (r *Radiographs) checkActiveModel(ctx context.Context, tx *store.Tx, i *record.Instance, loaded *Model) error {
	if !r.parts.SharedModels || i.Correction != nil {
		return nil
	}
	models, err := tx.Models(ctx)
	if err != nil {
		return err
	}
	var active *record.Model
	if n := slices.IndexFunc(models, func(m *record.Model) bool { return m.Active }); n >= 0 {
		active = models[n]
	}

	switch {
	case active == nil && loaded == nil:
		return nil
	case active == nil || loaded == nil:
		return errModelChanged
	case loaded.Name != active.Name() || loaded.Approved != active.Approved || i.Model() != loaded.Name:
		return errModelChanged
	}
	return nil
}

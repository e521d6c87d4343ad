package catalogue

import (
	"context"
	"image"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Kind holds the rules of one kind of image.
type Kind interface {
	// Describe derives all that follows from an image's pixels and header. It may change the draft's record.
	// The catalogue calls it, under the image's lock, when the image arrives and whenever it is outdated.
	Describe(ctx context.Context, draft Draft) (Update, error)
	// Outdated selects the stored images that Describe would now describe otherwise.
	Outdated() record.Selection
	// CountByArchive counts the images that pass a filter, which admits only this kind.
	CountByArchive(ctx context.Context, filter record.Filter) (map[string]int, error)
}

// Register gives the catalogue the rules of a kind. Call it for every kind before the catalogue is used.
func (c *Catalogue) Register(name record.Kind, rules Kind) { c.kinds[name] = rules }

// Draft is an image that is about to be saved.
type Draft struct {
	// Record has no ID if the image is new.
	Record      *record.Instance
	WorkingCopy image.Image
	// ReportRequested tells that the image has just been stored in its archive, or is to be treated so.
	ReportRequested bool
}

// Update is what must be committed together with an image's record.
type Update struct {
	// SearchKey is the key that is stored in the image's row. If it is nil, the stored one stays.
	SearchKey *radiograph.Key
	// Save writes the rows that belong to the kind. It runs once the record has its ID. It may be nil.
	Save func(context.Context, *store.Tx) error
	// Reports are what reports about the image would now say. The outbox decides which are due.
	Reports []outbox.Candidate
}

// Edit changes the present record of an image, under the image's lock, and returns what goes with the change.
type Edit func(ctx context.Context, present *record.Instance) (Update, error)

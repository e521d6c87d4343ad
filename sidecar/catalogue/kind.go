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
	// Describe derives all that follows from an image's pixels, its header and people's work on it. It may change the
	// incoming image's record. The catalogue calls it under the image's lock, whenever one of those has changed.
	Describe(ctx context.Context, incoming Incoming) (Update, error)
	// Outdated selects the stored images that Describe would now describe otherwise.
	Outdated() record.Selection
	// CountByArchive counts the images that pass a filter, which admits only this kind.
	CountByArchive(ctx context.Context, filter record.Filter) (map[string]int, error)
}

// Register gives the catalogue the rules of a kind. Call it for every kind before the catalogue is used.
func (c *Catalogue) Register(name record.Kind, rules Kind) { c.kinds[name] = rules }

// Incoming is an image that is about to be saved.
type Incoming struct {
	// Record has no ID if the image is new.
	Record *record.Instance
	// WorkingCopy is nil if what was derived from the pixels is still good.
	WorkingCopy image.Image
	// OtherPicture tells that the UID had other pixels until now.
	OtherPicture bool
	// Work is all that people have said that holds for the image.
	Work record.History
	// Request is what has been asked of the outbox.
	Request Request
}

// Request asks for more than that the existing reports stay true. The zero value asks for nothing.
type Request struct {
	// Reports wants the image's reports even if it has none yet.
	Reports bool
	// Rewrite lets the present model's answer replace that of an earlier model.
	Rewrite bool
}

// Update is what must be committed together with an image's record.
type Update struct {
	// SearchKey is the key that is stored in the image's row. If it is nil, the stored one stays.
	SearchKey *radiograph.Key
	// Save writes the rows that belong to the kind. It runs once the record has its ID. It may be nil.
	Save func(context.Context, *store.Tx) error
	// Reports are what reports about the image would now say, on every topic. The outbox decides which are due.
	Reports []outbox.Candidate
	// Marked tells that the image has gained or lost a marking, or that one has changed.
	Marked bool
}

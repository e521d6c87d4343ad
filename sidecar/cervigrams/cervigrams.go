// Package cervigrams holds the rules for one kind of image: how a photograph of the cervix gets its markings from
// people and from an archive's objects, when a marking is reported, what else is known of the examination, and how
// similar cases are found.
//
// Below it, findings spells and reads clinical findings, and index finds the nearest markings in memory.
package cervigrams

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/propose"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// ErrNotCervigram tells that an image is of another kind.
var ErrNotCervigram = errors.New("the image is not a cervigram")

// Cervigrams is the [catalogue.Kind] of cervigrams. It is safe for concurrent use.
type Cervigrams struct {
	catalogue *catalogue.Catalogue
	db        *store.Store
	// encoder is nil if none is installed.
	encoder propose.Encoder

	mu sync.Mutex
	// indexes has one for each method of comparing locations that has been asked for.
	// The histogram methods take twenty times the memory, and most sites never use them.
	indexes map[cervigram.Method]*mirroredIndex
}

// Register adds cervigrams to the kinds of a catalogue.
func Register(c *catalogue.Catalogue, db *store.Store) *Cervigrams {
	rules := &Cervigrams{catalogue: c, db: db, indexes: map[cervigram.Method]*mirroredIndex{}}
	c.Register(record.Cervigram, rules)
	return rules
}

// Outdated implements [catalogue.Kind].
func (c *Cervigrams) Outdated() record.Selection { return record.Selection{OutdatedCervigrams: true} }

// CountByArchive implements [catalogue.Kind].
func (c *Cervigrams) CountByArchive(ctx context.Context, filter record.Filter) (map[string]int, error) {
	return c.db.CountByArchive(ctx, filter)
}

// Case is a cervigram with all that is known of it.
type Case struct {
	Image *record.Instance
	*record.CervigramDetails
	Markings []*record.Marking
}

// Case returns the case of a stored image.
func (c *Cervigrams) Case(ctx context.Context, i *record.Instance) (*Case, error) {
	if i.Kind != record.Cervigram {
		return nil, ErrNotCervigram
	}
	details, err := c.db.CervigramDetails(ctx, i.ID)
	if err != nil {
		return nil, err
	}
	markings, err := c.db.Markings(ctx, i.ID)
	if err != nil {
		return nil, err
	}
	return &Case{Image: i, CervigramDetails: details, Markings: markings}, nil
}

// Marking returns the case's marking with an ID.
func (c *Case) Marking(id int64) (*record.Marking, error) {
	for _, m := range c.Markings {
		if m.ID == id {
			return m, nil
		}
	}
	return nil, fmt.Errorf("marking %d of the image: %w", id, record.ErrNotFound)
}

// outdated tells that the markings or the signatures must be derived again.
func (c *Case) outdated() bool { return !c.UpToDate || c.Version != cervigram.Version }

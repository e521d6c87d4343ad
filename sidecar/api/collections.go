package api

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

func (s *server) collectionRoutes() {
	handle(s, (*call).listCollections, operation{
		id:      "list-collections",
		route:   "GET " + Prefix + "/collections",
		summary: "List the collections; the filter collection lists the cases of one",
		role:    access.Reader,
	})
	handle(s, (*call).collect, operation{
		id:      "collect",
		route:   "PUT " + instancePath + "/collections",
		summary: "Save an image to a collection, which may be new, or change its note there",
		role:    access.Annotator,
	})
	handle(s, (*call).uncollect, operation{
		id:      "uncollect",
		route:   "DELETE " + instancePath + "/collections",
		summary: "Take an image out of a collection",
		role:    access.Annotator,
	})
}

// Collections lists those that have an image which the caller may see, by name.
type Collections struct {
	Collections []Collection `json:"collections"`
}

// Collection is a named set of cases that all users share.
type Collection struct {
	Name   string `json:"name"`
	Images int    `json:"images" doc:"How many of its images the caller may see"`
}

// Collected is an image's place in a collection.
type Collected struct {
	Name string    `json:"name" doc:"The collection's"`
	Note string    `json:"note,omitempty"`
	By   string    `json:"by" doc:"Who saved the image, or last changed the note"`
	At   time.Time `json:"at"`
}

// CollectionNote is what a person says of an image in a collection.
type CollectionNote struct {
	Note *string `json:"note,omitempty" maxLength:"2000" pattern:"^[^\\x00]*$" doc:"If it is left out, the image keeps any note that it has in the collection"`
}

func (c *call) listCollections(ctx context.Context, _ *noInput) (*Collections, error) {
	sizes, err := c.Catalogue.Collections(ctx, c.Kinds(), c.Archives)
	out := &Collections{Collections: []Collection{}}
	for _, size := range sizes {
		out.Collections = append(out.Collections, Collection(*size))
	}
	return out, err
}

// CollectedImage has the parameters that name an image and a collection.
type CollectedImage struct {
	NamedImage
	Conditional
	Collection string `query:"collection" required:"true" doc:"The collection's name, of up to 80 characters"`
}

type collectInput struct {
	CollectedImage
	Body *CollectionNote
}

func (c *call) collect(ctx context.Context, in *collectInput) (*Record, error) {
	name, err := parseCollection(in.Collection)
	if err != nil {
		return nil, err
	}
	var note *string
	if in.Body != nil && in.Body.Note != nil {
		note = new(strings.TrimSpace(*in.Body.Note))
	}
	return c.changeImage(ctx, in.NamedImage, func(i *record.Instance) (*record.Instance, error) {
		return c.Catalogue.Collect(ctx, i, name, note, c.editor(c.Name, in.Conditional))
	})
}

func (c *call) uncollect(ctx context.Context, in *CollectedImage) (*Record, error) {
	name, err := parseCollection(in.Collection)
	if err != nil {
		return nil, err
	}
	return c.changeImage(ctx, in.NamedImage, func(i *record.Instance) (*record.Instance, error) {
		return c.Catalogue.Uncollect(ctx, i, name, c.editor(c.Name, in.Conditional))
	})
}

func parseCollection(typed string) (string, error) {
	name, err := record.CollectionName(typed)
	if err != nil {
		return "", problemf(http.StatusBadRequest, "collection: %v", err)
	}
	return name, nil
}

// presentCollected returns the collections that an image is in, by name.
func (c *call) presentCollected(i *record.Instance) (out []Collected) {
	for _, name := range slices.Sorted(maps.Keys(i.Collections)) {
		saved := i.Collections[name]
		out = append(out, Collected{Name: name, Note: saved.Note, By: saved.By, At: saved.At})
	}
	return out
}

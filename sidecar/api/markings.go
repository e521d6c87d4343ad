package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/colposcopy"
	"example.com/akin/sidecar/store"
)

// Outlines is the JSON form of a marking.
type Outlines struct{ cervigram.Marking }

// UnmarshalJSON refuses unknown fields.
func (o *Outlines) UnmarshalJSON(data []byte) (err error) {
	o.Marking, err = cervigram.ParseMarking(data)
	return err
}

// Schema implements [huma.SchemaProvider]. It requires nothing, since the marking's own checks say better what is wrong.
func (Outlines) Schema(huma.Registry) *huma.Schema {
	list := func(of *huma.Schema) *huma.Schema {
		return &huma.Schema{Type: huma.TypeArray, Items: of, Nullable: true}
	}
	object := func(properties map[string]*huma.Schema) *huma.Schema {
		return &huma.Schema{Type: huma.TypeObject, Properties: properties}
	}
	point := list(&huma.Schema{Type: huma.TypeNumber})
	point.Description = "[x, y] in the original image's pixels, y down"
	return object(map[string]*huma.Schema{
		"os":           point,
		"axis_degrees": {Type: huma.TypeNumber, Description: "Turns 12 o'clock clockwise from straight up"},
		"cervix":       list(point),
		"regions":      list(object(map[string]*huma.Schema{"type": {Type: huma.TypeString}, "polygon": list(point), "holes": list(list(point))})),
	})
}

// Author is the parameter that says whose marking it is.
type Author struct {
	Author string `query:"author" maxLength:"64" pattern:"^[^\\\\\\x00-\\x1f]*$" doc:"Whose marking it is, if not the caller's. Only an administrator may set it."`
}

// author returns the name to sign a new marking with.
func (c *call) author(ctx context.Context, in Author) (string, error) {
	other := strings.TrimSpace(in.Author)
	if other != "" && c.Role >= access.Admin {
		return other, nil
	}
	own, err := c.Gate.ClaimAuthor(ctx, c.Caller)
	if err == nil && other != "" && other != c.Name && other != own {
		return "", problemf(http.StatusForbidden, "only an administrator may mark in another's name")
	}
	return own, err
}

// ownName returns the author's name that is the caller's. It asks once in a request.
func (c *call) ownName() (_ string, err error) {
	if c.authorName == "" {
		c.authorName, err = c.Gate.Author(c.web.Request().Context(), c.Caller)
	}
	return c.authorName, err
}

func (c *call) hand(name string) colposcopy.Hand {
	return colposcopy.Hand{Name: name, Admin: c.Role >= access.Admin}
}

// sign is [call.changeCase] for a change that is made in an author's name.
func (c *call) sign(ctx context.Context, in Named, as Author, change func(*store.Instance, colposcopy.Hand) error) (*Record, error) {
	name, err := c.author(ctx, as)
	if err != nil {
		return nil, err
	}
	return c.changeCase(ctx, in, func(i *store.Instance) error { return change(i, c.hand(name)) })
}

type markInput struct {
	Named
	Author
	Body Outlines
}

func (c *call) mark(ctx context.Context, in *markInput) (*Record, error) {
	return c.sign(ctx, in.Named, in.Author, func(i *store.Instance, by colposcopy.Hand) error {
		return c.clinic().Mark(ctx, i, in.Body.Marking, by.Name)
	})
}

// NamedMarking are the parameters that name a stored marking.
type NamedMarking struct {
	Named
	ID int64 `path:"id"`
}

type editMarkingInput struct {
	NamedMarking
	Body Outlines
}

func (c *call) editMarking(ctx context.Context, in *editMarkingInput) (*Record, error) {
	return c.sign(ctx, in.Named, Author{}, func(i *store.Instance, by colposcopy.Hand) error {
		return c.clinic().Edit(ctx, i, in.ID, in.Body.Marking, by)
	})
}

func (c *call) deleteMarking(ctx context.Context, in *NamedMarking) (*Record, error) {
	return c.sign(ctx, in.Named, Author{}, func(i *store.Instance, by colposcopy.Hand) error { return c.clinic().Unmark(ctx, i, in.ID, by) })
}

// parseOutlines reads a marking that may be absent.
func parseOutlines(data json.RawMessage) (*cervigram.Marking, error) {
	if data == nil || string(data) == "null" {
		return nil, nil
	}
	m, err := cervigram.ParseMarking(data)
	return &m, err
}

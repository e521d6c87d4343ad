package api

import (
	"cmp"
	"context"
	"encoding/json"
	"image"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/colposcopy"
	"example.com/akin/sidecar/intake"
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

func (c *call) author(in Author) (string, error) {
	if in.Author != "" && in.Author != c.Name && c.Role < access.Admin {
		return "", problemf(http.StatusForbidden, "only an administrator may mark in another's name")
	}
	return cmp.Or(strings.TrimSpace(in.Author), c.Name), nil
}

type markInput struct {
	Named
	Author
	Body Outlines
}

func (c *call) mark(ctx context.Context, in *markInput) (*Record, error) {
	author, err := c.author(in.Author)
	if err != nil {
		return nil, err
	}
	return c.changeCase(ctx, in.Named, func(i *store.Instance) error { return c.clinic().Mark(ctx, i, in.Body.Marking, author) })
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
	return c.changeCase(ctx, in.Named, func(i *store.Instance) error { return c.clinic().Edit(ctx, i, in.ID, in.Body.Marking, c.hand()) })
}

func (c *call) deleteMarking(ctx context.Context, in *NamedMarking) (*Record, error) {
	return c.changeCase(ctx, in.Named, func(i *store.Instance) error { return c.clinic().Unmark(ctx, i, in.ID, c.hand()) })
}

// Proposal is a program's draft. To confirm it, a person sends its marking, edited or not, as their own.
type Proposal struct {
	Rows    int `json:"rows"`
	Columns int `json:"columns"`
	Marking
}

func (c *call) proposal(photograph image.Image, size image.Point) (*Proposal, error) {
	draft, err := colposcopy.Propose(photograph, size)
	if err != nil {
		return nil, err
	}
	described, err := c.marking(&store.Marking{Proposal: true, Landmark: store.ProposedLandmark, Size: size, Marking: draft})
	return &Proposal{size.Y, size.X, described}, err
}

func (c *call) propose(ctx context.Context, in *Named) (*Proposal, error) {
	i, err := c.find(ctx, *in)
	if err != nil {
		return nil, err
	}
	if i.Kind != intake.Cervigram {
		return nil, colposcopy.ErrNotCervigram
	}
	photograph, err := c.Catalogue.WorkingCopy(ctx, i)
	if err != nil {
		return nil, err
	}
	return c.proposal(photograph, i.Size())
}

func (c *call) proposeForUpload(ctx context.Context, in *struct{ Upload }) (*Proposal, error) {
	sent, err := c.receive(ctx, &in.Upload)
	if err != nil {
		return nil, err
	}
	img, err := c.decode(sent, intake.IsCervigram)
	if err != nil {
		return nil, err
	}
	return c.proposal(img.Photograph, img.Size())
}

// parseOutlines reads a marking that may be absent.
func parseOutlines(data json.RawMessage) (*cervigram.Marking, error) {
	if data == nil || string(data) == "null" {
		return nil, nil
	}
	m, err := cervigram.ParseMarking(data)
	return &m, err
}

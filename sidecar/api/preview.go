package api

import (
	"bytes"
	"context"
	"image/png"

	"github.com/danielgtaylor/huma/v2"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

func (s *server) previewRoutes() {
	handle(s, (*call).preview, operation{
		id:       "preview",
		route:    "POST " + Prefix + "/preview",
		summary:  "Show an uploaded image as Akin sees it; nothing is stored",
		role:     access.Reader,
		consumes: uploadTypes,
	})
}

// Preview is a file in a form that a browser can show.
type Preview struct {
	Kind    string `json:"kind"`
	Rows    int    `json:"rows"`
	Columns int    `json:"columns" doc:"Of the original"`
	Frames  int    `json:"frames,omitempty" doc:"How many a DICOM cervigram has"`
	PNG     []byte `json:"png" doc:"The reduced working copy"`
}

// TransformSchema implements [huma.SchemaTransformer]. It lists the kinds.
func (Preview) TransformSchema(_ huma.Registry, schema *huma.Schema) *huma.Schema {
	schema.Properties["kind"].Enum = kindEnum(record.Kinds)
	return schema
}

type previewInput struct {
	Upload
	DeclaredKind
}

func (c *call) preview(ctx context.Context, in *previewInput) (*Preview, error) {
	sent, err := c.receive(ctx, &in.Upload)
	if err != nil {
		return nil, err
	}
	img, err := c.decodeDeclared(sent, in.DeclaredKind)
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, img.WorkingCopy()); err != nil {
		return nil, err
	}
	return &Preview{
		Kind:    string(img.Kind),
		Rows:    img.Rows,
		Columns: img.Columns,
		Frames:  img.Frames,
		PNG:     encoded.Bytes(),
	}, nil
}

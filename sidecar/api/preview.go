package api

import (
	"bytes"
	"context"
	"image"
	"image/png"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/intake"
)

func (s *server) previewRoutes() {
	handle(s, operation{id: "preview", route: "POST " + Prefix + "/preview", role: access.Reader,
		summary: "Show an uploaded image as Akin sees it; nothing is stored", consumes: imageTypes}, (*call).preview)
}

// Preview is a file in a form that a browser can show.
type Preview struct {
	Kind    string `json:"kind" enum:"radiograph,cervigram"`
	Rows    int    `json:"rows"`
	Columns int    `json:"columns" doc:"Of the original"`
	PNG     []byte `json:"png" doc:"The reduced working copy"`
}

type previewInput struct {
	Upload
	Claim
}

func (c *call) preview(ctx context.Context, in *previewInput) (*Preview, error) {
	sent, err := c.receive(ctx, &in.Upload)
	if err != nil {
		return nil, err
	}
	img, _, err := c.claimed(sent, in.Claim, intake.Guess)
	if err != nil {
		return nil, err
	}
	var picture image.Image = img.WorkingCopy
	if img.Kind == intake.Cervigram {
		picture = img.Photograph
	}
	var encoded bytes.Buffer
	err = png.Encode(&encoded, picture)
	return &Preview{img.Kind, img.Size().Y, img.Size().X, encoded.Bytes()}, err
}

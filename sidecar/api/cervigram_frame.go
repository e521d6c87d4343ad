package api

import (
	"bytes"
	"context"
	"image/png"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/record"
)

func (s *server) frameRoutes() {
	handleRaw(s, (*call).previewFrame, operation{
		id:       "preview-frame",
		route:    "GET " + instancePath + "/frame",
		summary:  "Get a reduced picture of any frame of a cervigram, from its archive; nothing changes",
		role:     access.Reader,
		grant:    access.Cervigrams,
		produces: []string{"image/png"},
	})
	handle(s, (*call).chooseFrame, operation{
		id:      "choose-frame",
		route:   "PUT " + instancePath + "/frame",
		summary: "Choose the frame that a multi-frame cervigram shows; each frame keeps its own markings and stage",
		role:    access.Annotator,
		grant:   access.Cervigrams,
	})
}

// UploadedFrame has the parameter that chooses among the frames of an uploaded file.
type UploadedFrame struct {
	Frame int `query:"frame" minimum:"0" doc:"The frame of an uploaded multi-frame cervigram, from 1"`
}

// Framing is a person's choice of the frame that an image shows.
type Framing struct {
	Frame int `json:"frame" minimum:"1" doc:"From 1"`
}

type framePreviewInput struct {
	NamedImage
	Number int `query:"number" minimum:"1" default:"1" doc:"The frame, from 1"`
}

func (c *call) previewFrame(ctx context.Context, in *framePreviewInput) (*file, error) {
	i, err := c.findToRead(ctx, in.NamedImage)
	if err != nil {
		return nil, err
	}
	if i.Kind != record.Cervigram {
		return nil, cervigrams.ErrNotCervigram
	}
	// The original is fetched and decoded, which takes as much as an upload does.
	if err := c.limits.decoders.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.limits.decoders.Release(1)
	frame, err := c.Ingest.Frame(ctx, i, in.Number)
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	err = png.Encode(&encoded, frame.Photograph)
	return &file{ContentType: "image/png", Body: encoded.Bytes()}, err
}

type frameInput struct {
	NamedImage
	Conditional
	Body Framing
}

func (c *call) chooseFrame(ctx context.Context, in *frameInput) (*Record, error) {
	return c.changeImage(ctx, in.NamedImage, func(i *record.Instance) (*record.Instance, error) {
		if i.Kind != record.Cervigram {
			return nil, cervigrams.ErrNotCervigram
		}
		return c.Ingest.ChooseFrame(ctx, i, in.Body.Frame, c.editor(c.Name, in.Conditional))
	})
}

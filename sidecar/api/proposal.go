package api

import (
	"context"
	"image"

	"example.com/akin/sidecar/colposcopy"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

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

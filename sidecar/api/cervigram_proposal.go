package api

import (
	"context"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

func (s *server) proposalRoutes() {
	handle(s, (*call).proposeForStored, operation{
		id:      "propose",
		route:   "GET " + instancePath + "/proposal",
		summary: "Draft a marking of a stored cervigram, which is neither kept nor reported",
		role:    access.Reader,
		grant:   access.Cervigrams,
	})
	handle(s, (*call).proposeForUpload, operation{
		id:       "propose-for-upload",
		route:    "POST " + Prefix + "/proposal",
		summary:  "Draft a marking of an uploaded photograph, which is not stored",
		role:     access.Reader,
		grant:    access.Cervigrams,
		consumes: imageTypes,
	})
}

// Proposal is a program's draft. To confirm it, a person sends its marking, edited or not, as their own.
type Proposal struct {
	Rows    int `json:"rows"`
	Columns int `json:"columns"`
	Marking
}

func (c *call) proposeForStored(ctx context.Context, in *NamedImage) (*Proposal, error) {
	i, err := c.findToRead(ctx, *in)
	if err != nil {
		return nil, err
	}
	draft, err := c.Cervigrams.ProposeFor(ctx, i)
	if err != nil {
		return nil, err
	}
	return c.presentProposal(draft)
}

type proposalInput struct {
	Upload
	UploadedFrame
}

func (c *call) proposeForUpload(ctx context.Context, in *proposalInput) (*Proposal, error) {
	sent, err := c.receive(ctx, &in.Upload)
	if err != nil {
		return nil, err
	}
	img, err := c.decode(sent, intake.IsCervigram, in.UploadedFrame)
	if err != nil {
		return nil, err
	}
	draft, err := cervigrams.Propose(img.Photograph, img.Size())
	if err != nil {
		return nil, err
	}
	return c.presentProposal(draft)
}

func (c *call) presentProposal(draft *record.Marking) (*Proposal, error) {
	marking, err := c.presentMarking(draft)
	if err != nil {
		return nil, err
	}
	return &Proposal{Rows: draft.Size.Y, Columns: draft.Size.X, Marking: *marking}, nil
}

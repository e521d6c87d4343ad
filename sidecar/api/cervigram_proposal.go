package api

import (
	"context"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/ingest/intake"
)

func (s *server) proposalRoutes() {
	handle(s, (*call).proposeForStored, operation{
		id:      "propose",
		route:   "GET " + instancePath + "/proposal",
		summary: "Propose a marking of a stored cervigram, which is neither kept nor reported",
		role:    access.Reader,
		grant:   access.Cervigrams,
	})
	handle(s, (*call).proposeForUpload, operation{
		id:       "propose-for-upload",
		route:    "POST " + Prefix + "/proposal",
		summary:  "Propose a marking of an uploaded photograph, which is not stored",
		role:     access.Reader,
		grant:    access.Cervigrams,
		consumes: imageTypes,
	})
}

// Proposal is a marking that a program suggests. To confirm it, a person sends it, edited or not, as their own.
type Proposal struct {
	Rows    int    `json:"rows"`
	Columns int    `json:"columns"`
	Weak    bool   `json:"weak" doc:"The outlines are less likely than usual to match a clinician's. It says nothing about whether there is a lesion"`
	Caution string `json:"caution" doc:"Words to show with the proposal"`
	Marking
}

func (c *call) proposeForStored(ctx context.Context, in *NamedImage) (*Proposal, error) {
	i, err := c.findToRead(ctx, *in)
	if err != nil {
		return nil, err
	}
	proposal, err := c.Cervigrams.ProposeFor(ctx, i)
	if err != nil {
		return nil, err
	}
	return c.presentProposal(proposal)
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
	proposal, err := c.Cervigrams.ProposeForUpload(img)
	if err != nil {
		return nil, err
	}
	return c.presentProposal(proposal)
}

func (c *call) presentProposal(proposal *cervigrams.Proposal) (*Proposal, error) {
	marking, err := c.presentMarking(proposal.Marking)
	if err != nil {
		return nil, err
	}
	return &Proposal{
		Rows:    proposal.Marking.Size.Y,
		Columns: proposal.Marking.Size.X,
		Weak:    proposal.Weak,
		Caution: proposal.Caution,
		Marking: *marking,
	}, nil
}

package cervigrams

import (
	"context"
	"fmt"
	"image"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/propose"
	"example.com/akin/sidecar/record"
)

// A Proposal is a marking that a program suggests, in the pixels of the original image. Nothing keeps or reports it.
type Proposal struct {
	Marking *record.Marking
	// Weak tells that the outlines are less likely than usual to match a clinician's.
	// It says nothing about whether there is a lesion.
	Weak bool
	// Caution is to be shown with the proposal.
	Caution string
}

// A caution speaks of the program and its outlines, and never of the tissue: no wording may read as "no lesion".
const (
	usualCaution = "The program cannot tell whether there is a lesion, and may miss one. Examine the whole cervix."
	weakCaution  = "This proposal is weak: the program could not place its outlines reliably. " +
		"A lesion of any grade may lie inside or outside them. Examine the whole cervix and draw it yourself."
	otherStageCaution = "This proposal is weak: the program knows only photographs after acetic acid, in white light. " +
		"A lesion of any grade may lie inside or outside its outlines. Examine the whole cervix and draw it yourself."
)

// Propose suggests a marking for a working copy that was taken at a stage, which may be unknown.
// The encoder may be nil.
func Propose(
	photograph image.Image, original image.Point, stage cervigram.Stage, e propose.Encoder,
) (*Proposal, error) {
	proposal, err := propose.New(photograph, e)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", cervigram.ErrMarking, err)
	}
	outlines := Normalise(proposal.Scaled(photograph.Bounds().Size(), original))
	marking := &record.Marking{Proposal: true, Landmark: record.ProposedLandmark, Size: original, Marking: outlines}

	if stage == cervigram.UnknownStage {
		look := cervigram.Look(photograph)
		stage = look.SuggestedStage()
	}
	switch {
	case stage != cervigram.UnknownStage && stage != cervigram.AceticAcid:
		return &Proposal{Marking: marking, Weak: true, Caution: otherStageCaution}, nil
	case proposal.Weak:
		return &Proposal{Marking: marking, Weak: true, Caution: weakCaution}, nil
	}
	return &Proposal{Marking: marking, Caution: usualCaution}, nil
}

// UseEncoder lets proposals use the pretrained encoder, which may be nil. Call it before the first proposal.
func (c *Cervigrams) UseEncoder(e propose.Encoder) { c.encoder = e }

// ProposeFor is [Propose] for a stored image.
func (c *Cervigrams) ProposeFor(ctx context.Context, i *record.Instance) (*Proposal, error) {
	known, err := c.Case(ctx, i)
	if err != nil {
		return nil, err
	}
	photograph, err := c.catalogue.WorkingCopy(ctx, i)
	if err != nil {
		return nil, err
	}
	return Propose(photograph, i.Size(), known.Stage, c.encoder)
}

// ProposeForUpload is [Propose] for a file, of which nothing is stored.
func (c *Cervigrams) ProposeForUpload(img *record.Image) (*Proposal, error) {
	return Propose(img.Photograph, img.Size(), img.Stage, c.encoder)
}

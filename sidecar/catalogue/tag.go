package catalogue

import (
	"context"
	"errors"
	"image"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/header"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

// examine brings a record and its signature up to the present encoder and model.
func (c *Catalogue) examine(ctx context.Context, i *store.Instance, signature *store.Signature, img *image.Gray) error {
	if i.Kind != intake.Radiograph {
		return nil
	}
	view := radiograph.NewView(img)
	if i.SignatureVersion != radiograph.SignatureVersion {
		signature.Signature, i.SignatureVersion = view.Signature(), radiograph.SignatureVersion
	}
	if c.Encoder != nil && i.Encoder != c.Encoder.Name() {
		signature.Embedding, i.Encoder = tagger.Embed(view, c.Encoder), c.Encoder.Name()
	}
	model := c.Model()
	if model == nil {
		return nil
	}
	answer, err := model.Annotate(view, signature.Case)
	if err != nil {
		return err
	}
	signature.Belief = answer.Belief
	judgement := Judge(answer)
	if i.Pixels != "" { // not a search's upload, whose tag goes nowhere
		if judgement, err = c.heldOut(ctx, model.Name, i, answer); err != nil {
			return err
		}
	}
	i.Tagging = Tag(model.Name, answer, judgement, i.Header, c.Labeller)
	return nil
}

// Judge keeps of an answer what a tag and the header audit need.
func Judge(answer tagger.Answer) store.Judgement {
	j := store.Judgement{Code: answer.Code, Confidence: answer.Confidence, Axes: answer.Axes, Evident: irma.Unknown}
	for _, axis := range irma.Axes {
		if answer.Axes[axis] >= tagger.DefaultThreshold {
			j.Evident[axis] = answer.Code[axis]
		}
	}
	return j
}

// Tag applies an image's header to a judgement, and audits the header against it. The answer gives the neighbours.
func Tag(model string, answer tagger.Answer, judgement store.Judgement, facts header.Facts, labeller *header.Labeller) *store.Tagging {
	t := &store.Tagging{
		Model: model, Code: header.Apply(judgement.Code, facts), PixelCode: judgement.Code,
		Confidence: judgement.Confidence, Axes: judgement.Axes, Unfamiliar: answer.Unfamiliar,
	}
	for _, n := range answer.Neighbours {
		t.Neighbours = append(t.Neighbours, store.Neighbour{Example: n.ID, Code: n.Code, Distance: n.Distance})
	}
	t.Contradictions = header.Contradictions(facts, labeller.Label(facts), judgement.Evident)
	return t
}

// ErrNotRadiograph tells that an image is of a kind that has no IRMA code.
var ErrNotRadiograph = errors.New("only a radiograph has an IRMA code")

// change applies edit to the present state of a record, and saves it.
func (c *Catalogue) change(ctx context.Context, stale *store.Instance, occasion occasion,
	edit func(*store.Instance, *store.Signature) error,
) (*store.Instance, error) {
	ctx, unlock, err := c.Lock(ctx, stale.SOPInstanceUID)
	if err != nil {
		return nil, err
	}
	defer unlock()
	i, err := c.Store.InstanceByID(ctx, stale.ID)
	if err != nil {
		return nil, err
	}
	if i.Kind != intake.Radiograph {
		return nil, ErrNotRadiograph
	}
	signature, err := c.Store.Signature(ctx, i.ID)
	if err != nil {
		return nil, err
	}
	if err := edit(i, &signature); err != nil {
		return nil, err
	}
	return i, c.save(ctx, i, signature, occasion)
}

// Refresh describes and tags a stored image again, with the present encoder and model. It writes no report.
func (c *Catalogue) Refresh(ctx context.Context, i *store.Instance) (*store.Instance, error) {
	return c.change(ctx, i, 0, func(i *store.Instance, signature *store.Signature) error {
		img, err := c.Radiograph(ctx, i)
		if err != nil {
			return err
		}
		return c.examine(ctx, i, signature, img)
	})
}

// Correct records a person's code for an image. It outranks the model and the
// header, is learnt from, and replaces the image's report.
func (c *Catalogue) Correct(ctx context.Context, i *store.Instance, code irma.Code, by string) (*store.Instance, error) {
	return c.change(ctx, i, firstReport|rewriting, func(i *store.Instance, _ *store.Signature) error {
		i.Correction = &store.Correction{Code: code, By: by, At: time.Now().UTC()}
		return nil
	})
}

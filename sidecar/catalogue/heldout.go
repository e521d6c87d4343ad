package catalogue

import (
	"context"
	"errors"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/store"
)

// samePicture is the distance to a training example below which an image is a copy of it.
const samePicture = 0.002

// heldOut returns what a model makes of a stored image without having learnt from it. A model
// that trained on a picture only repeats its header, and is sure of it, wrong or right.
// known tells that these are the pixels that the record had when the model trained.
func (c *Catalogue) heldOut(ctx context.Context, model string, i *store.Instance, known bool, answer tagger.Answer) (store.Judgement, error) {
	if known {
		if j, err := c.Store.Judgement(ctx, model, i.ID); !errors.Is(err, store.ErrNotFound) {
			return j, err
		}
	}
	if len(answer.Neighbours) == 0 || answer.Neighbours[0].Distance > samePicture {
		return Judge(answer), nil
	}
	id, stored := store.InstanceOf(model, answer.Neighbours[0].ID)
	if !stored {
		return Judge(answer), nil
	}
	original, err := c.Store.InstanceByID(ctx, id)
	if err == nil && original.Correction != nil { // it repeats a person, not a header
		return Judge(answer), nil
	}
	var j store.Judgement
	if err == nil {
		j, err = c.Store.Judgement(ctx, model, id)
	}
	if errors.Is(err, store.ErrNotFound) { // the held-out answer was deleted with the original
		return store.Judgement{Code: answer.Code, Evident: irma.Unknown}, nil
	}
	return j, err
}

// current tells whether a record's tag is the one that [Catalogue.Refresh] would give it.
func (c *Catalogue) current(ctx context.Context, i *store.Instance) (bool, error) {
	if i.Model() != c.Versions().Model || i.Tagging == nil {
		return i.Model() == c.Versions().Model, nil
	}
	tagged := tagger.Answer{Code: i.Tagging.PixelCode, Confidence: i.Tagging.Confidence}
	for _, n := range i.Tagging.Neighbours {
		tagged.Neighbours = append(tagged.Neighbours, tagger.Neighbour{ID: n.Example, Distance: n.Distance})
	}
	j, err := c.heldOut(ctx, i.Model(), i, true, tagged)
	return j.Code == tagged.Code && j.Confidence == tagged.Confidence, err
}

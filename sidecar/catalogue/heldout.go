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
func (c *Catalogue) heldOut(ctx context.Context, model string, i *store.Instance, answer tagger.Answer) (store.Judgement, error) {
	own := Judge(answer)
	j, exact, err := c.Store.Judgement(ctx, model, i)
	switch {
	case errors.Is(err, store.ErrNotFound):
		if len(answer.Neighbours) > 0 && answer.Neighbours[0].Distance < samePicture {
			if _, learnt := store.InstanceOf(model, answer.Neighbours[0].ID); learnt { // but its held-out answer is lost
				return store.Judgement{Code: own.Code, Evident: irma.Unknown}, nil
			}
		}
		return own, nil
	case err != nil:
		return j, err
	case !exact: // it may be of pixels that have been replaced, so it can only cast doubt
		if own.Confidence = min(own.Confidence, j.Confidence); j.Code != own.Code {
			own.Confidence = 0
		}
		own.Evident = j.Evident
		return own, nil
	case j.Corrected: // the model repeats a person
		return own, nil
	}
	// Training weighed the answer against the header of that time; this one may be another.
	for axis, sure := range Judge(tagger.Answer{Code: j.Code, Axes: j.Axes}).Evident {
		if j.Evident[axis] == irma.Unknown[axis] {
			j.Evident[axis] = sure
		}
	}
	return j, nil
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
	j, err := c.heldOut(ctx, i.Model(), i, tagged)
	return j.Code == tagged.Code && j.Confidence == tagged.Confidence, err
}

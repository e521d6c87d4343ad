package radiographs

import (
	"context"
	"errors"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/record"
)

// samePicture is the distance to a training example below which an image is a copy of it.
const samePicture = 0.002

// heldOutAnswer returns what a model makes of a stored image without having learnt from it.
// A model that was trained on a picture only repeats that picture's label, and is sure of it, wrong or right.
// That holds for a person's label too, which they may since have withdrawn.
func (r *Radiographs) heldOutAnswer(
	ctx context.Context, model string, i *record.Instance, answer tagger.Answer,
) (record.Judgement, error) {
	own := Judge(answer)
	heldOut, ofThesePixels, err := r.parts.Store.Judgement(ctx, model, i)
	notTrainedOn := errors.Is(err, record.ErrNotFound)

	switch {
	case notTrainedOn && copiesAnExample(model, answer):
		// The model knows the picture under another digest, so no answer of its own can be trusted.
		return record.Judgement{Code: own.Code, Evident: irma.Unknown}, nil
	case notTrainedOn:
		return own, nil
	case err != nil:
		return record.Judgement{}, err
	case !ofThesePixels:
		// The held-out answer may be of pixels that have since been replaced, so it can only lower the confidence.
		own.Confidence = min(own.Confidence, heldOut.Confidence)
		if heldOut.Code != own.Code {
			own.Confidence = 0
		}
		for _, axis := range irma.Axes {
			own.Axes[axis] = min(own.Axes[axis], own.Confidence)
		}
		own.Evident = heldOut.Evident
		own.Evidence = nil
		return own, nil
	}

	heldOut.HeldOut = true
	// Training kept as evident only what contradicted the header of that time, and this header may be another.
	sure := sureAxes(heldOut.Code, heldOut.Axes)
	for _, axis := range irma.Axes {
		if heldOut.Evident[axis] == irma.Unknown[axis] {
			heldOut.Evident[axis] = sure[axis]
		}
	}
	return heldOut, nil
}

// copiesAnExample tells that the nearest training example is one of the site's images, and is the same picture.
func copiesAnExample(model string, answer tagger.Answer) bool {
	if len(answer.Neighbours) == 0 {
		return false
	}
	nearest := answer.Neighbours[0]
	_, fromThisSite := record.InstanceOfExample(model, nearest.ID)
	return fromThisSite && nearest.Distance < samePicture
}

// SupportingNeighbours returns the training images that support the model's answer for an image.
// The image itself and its copies are no support, since they only repeat its own label.
func SupportingNeighbours(i *record.Instance) []record.Neighbour {
	if i.Tagging == nil {
		return nil
	}
	var others []record.Neighbour
	for _, neighbour := range i.Tagging.Neighbours {
		id, isStored := record.InstanceOfExample(i.Tagging.Model, neighbour.Example)
		isItself := isStored && id == i.ID
		if !isItself && neighbour.Distance >= samePicture {
			others = append(others, neighbour)
		}
	}
	return others
}

// tagIsCurrent tells whether a record has the tag that describing it again would give. It reads no pixels.
func (r *Radiographs) tagIsCurrent(ctx context.Context, i *record.Instance) (bool, error) {
	if i.Model() != r.Versions().Model {
		return false, nil
	}
	if i.Tagging == nil || i.IsTestPattern() {
		return true, nil
	}
	if i.Tagging.Judgement == nil {
		// An earlier version made the tag, from the pixels alone.
		return false, nil
	}
	objected, err := r.LastObjection(ctx)
	if err != nil || !objected.IsZero() {
		// Only its pixels tell whether a pending objection bears on the image.
		return false, err
	}
	stored := tagger.Answer{Code: i.Tagging.PixelCode, Confidence: i.Tagging.Judgement.Confidence}
	for _, n := range i.Tagging.Neighbours {
		stored.Neighbours = append(stored.Neighbours, tagger.Neighbour{ID: n.Example, Distance: n.Distance})
	}
	judgement, err := r.heldOutAnswer(ctx, i.Model(), i, stored)
	return judgement.Code == stored.Code && judgement.Confidence == stored.Confidence, err
}

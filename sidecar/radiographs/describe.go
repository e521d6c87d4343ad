package radiographs

import (
	"context"
	"errors"
	"image"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/internal/metrics"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/radiographs/header"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Describe implements [catalogue.Kind]. It gives a radiograph its signature and its tag, and offers the tag's report.
func (r *Radiographs) Describe(ctx context.Context, incoming catalogue.Incoming) (update catalogue.Update, err error) {
	i := incoming.Record
	saidBefore := personsCode(i)
	loaded := r.Model()
	i.Correction = correctionIn(incoming.Work)
	taughtBefore := i.Taught
	i.Taught = incoming.Work.Taught()
	wordChanged := personsCode(i) != saidBefore

	// A person's new word may bring the model's tag into a report. That must not be the tag of a model which has been
	// replaced, and which perhaps nobody approved.
	needsNewTag := wordChanged && i.Correction == nil && isTaggedByAnother(i, loaded)
	workingCopy := incoming.WorkingCopy
	if workingCopy == nil && needsNewTag {
		workingCopy, err = r.parts.Catalogue.WorkingCopy(ctx, i)
		if err != nil && !errors.Is(err, record.ErrDamaged) {
			return update, err
		}
	}
	if workingCopy != nil {
		update, err = r.describePixels(ctx, i, workingCopy, loaded)
		if err != nil {
			return update, err
		}
	} else {
		// What the image was taught may have changed.
		r.weigh(i)
		if incoming.Request.Reports {
			update.Save = func(ctx context.Context, tx *store.Tx) error { return r.checkActiveModel(ctx, tx, i, loaded) }
		}
	}
	if wordChanged {
		update.Save = r.alsoSavingObjection(update.Save, i)
	}
	candidate := r.reportCandidate(i)
	// A report that says something else must not outlast a person's answer, or the undoing of one.
	candidate.Overrules = !taughtBefore.HasCodeOf(i.Taught)
	// A damaged working copy leaves the image without its new tag.
	candidate.Held = candidate.Held || (needsNewTag && workingCopy == nil)
	update.Reports = []outbox.Candidate{candidate}
	return update, nil
}

// isTaggedByAnother tells that an image has the tag of another model than the one that is loaded.
func isTaggedByAnother(i *record.Instance, loaded *Model) bool {
	return loaded != nil && i.Tagging != nil && i.Model() != loaded.Name
}

// saveFunc is the type of the field Save of a [catalogue.Update].
type saveFunc = func(context.Context, *store.Tx) error

// alsoSavingObjection extends a save, which may be nil, by what people's present word on an image objects to.
func (r *Radiographs) alsoSavingObjection(save saveFunc, i *record.Instance) saveFunc {
	return func(ctx context.Context, tx *store.Tx) error {
		if save != nil {
			if err := save(ctx, tx); err != nil {
				return err
			}
		}
		return r.saveObjection(ctx, tx, i)
	}
}

func (r *Radiographs) describePixels(
	ctx context.Context, i *record.Instance, workingCopy image.Image, loaded *Model,
) (catalogue.Update, error) {
	isNew := i.ID == 0
	picture, err := asGrey(i, workingCopy)
	if err != nil {
		return catalogue.Update{}, err
	}

	var signature record.Signature
	isDescribed := i.SignatureVersion == radiograph.SignatureVersion
	if isDescribed {
		// The stored signature is still good, and the encoder's part of it is slow to compute.
		signature, err = r.parts.Store.Signature(ctx, i.ID)
		if err != nil {
			return catalogue.Update{}, err
		}
	}
	if err := r.examine(ctx, i, &signature, picture); err != nil {
		return catalogue.Update{}, err
	}

	var miniature []byte
	if !isDescribed {
		miniature = encodedMiniature(picture)
	}

	save := func(ctx context.Context, tx *store.Tx) error {
		if err := r.checkActiveModel(ctx, tx, i, loaded); err != nil {
			return err
		}
		if miniature != nil {
			if err := tx.SaveMiniature(ctx, i.ID, miniature); err != nil {
				return err
			}
		}
		if tagging := i.Tagging; isNew && tagging != nil {
			sure := tagging.PartConfidence >= r.parts.ReportThreshold
			tx.AfterCommit(func() { metrics.CountTag(sure, tagging.Unfamiliar) })
		}
		return tx.SaveSignature(ctx, i.ID, signature)
	}
	return catalogue.Update{SearchKey: &signature.Signature.Key, Save: save}, nil
}

// examine brings a record and its signature up to the present format, encoder and model.
func (r *Radiographs) examine(
	ctx context.Context, i *record.Instance, signature *record.Signature, picture *image.Gray,
) error {
	view := radiograph.NewView(picture)
	forgetTurn(i, signature)
	if i.SignatureVersion != radiograph.SignatureVersion {
		signature.Signature = view.Signature()
		i.SignatureVersion = radiograph.SignatureVersion
	}
	if encoder := r.parts.Encoder; encoder != nil && i.Encoder != encoder.Name() {
		signature.Embedding = tagger.Embed(view, encoder)
		i.Encoder = encoder.Name()
	}

	model := r.Model()
	if model == nil {
		return nil
	}
	upright, err := r.annotateUpright(model, view, i, signature)
	if err != nil {
		return err
	}
	answer := upright.Answer
	signature.Belief = answer.Belief

	judgement := Judge(answer)
	// The upload of a search has no digest. Its tag goes nowhere, so the model's own answer will do.
	if i.Pixels != "" {
		judgement, err = r.heldOutAnswer(ctx, model.Name, i, answer)
		if err != nil {
			return err
		}
		if err := r.heedObjections(ctx, model, i.ID, upright.Cues, &judgement); err != nil {
			return err
		}
	}
	i.Tagging = newTagging(model.Name, answer, judgement)
	r.weigh(i)
	i.Tagging = WithTurn(i.Tagging, upright)
	return nil
}

// Judge keeps of a model's answer what a tag and the header audit need.
func Judge(answer tagger.Answer) record.Judgement {
	return record.Judgement{
		Code:       answer.Code,
		Confidence: answer.Confidence,
		Axes:       answer.Axes,
		Evident:    sureAxes(answer.Code, answer.Axes),
		Evidence:   answer.Evidence,
	}
}

// sureAxes returns a code without the axes whose confidence is too low to contradict a header.
func sureAxes(code irma.Code, confidences [4]float64) irma.Code {
	sure := irma.Unknown
	for _, axis := range irma.Axes {
		if confidences[axis] >= tagger.DefaultThreshold {
			sure[axis] = code[axis]
		}
	}
	return sure
}

// newTagging returns a tagging that has what the model says, and is yet to be weighed against the other witnesses.
func newTagging(model string, answer tagger.Answer, judgement record.Judgement) *record.Tagging {
	tagging := &record.Tagging{
		Model:      model,
		PixelCode:  judgement.Code,
		Judgement:  &judgement,
		Unfamiliar: answer.Unfamiliar,
		Unusual:    answer.Unusual,
	}
	for _, n := range answer.Neighbours {
		tagging.Neighbours = append(tagging.Neighbours, record.Neighbour{Example: n.ID, Code: n.Code, Distance: n.Distance})
	}
	return tagging
}

// PixelTag returns a tag from the pixels alone, with the side and technique in the header. It notes where the two
// contradict each other.
func PixelTag(model string, answer tagger.Answer, h record.Header, labeller *header.Labeller) *record.Tagging {
	judgement := Judge(answer)
	tagging := newTagging(model, answer, judgement)
	tagging.Judgement = nil
	tagging.Code = header.Apply(answer.Code, h)
	tagging.Confidence = answer.Confidence
	tagging.Axes = answer.Axes
	tagging.Contradictions = header.Contradictions(h, labeller.Label(h), judgement.Evident)
	return tagging
}

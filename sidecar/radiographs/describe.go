package radiographs

import (
	"context"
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
func (r *Radiographs) Describe(ctx context.Context, draft catalogue.Draft) (update catalogue.Update, err error) {
	i := draft.Record
	i.Correction = correctionIn(draft.Work)
	if draft.WorkingCopy != nil {
		update, err = r.describePixels(ctx, i, draft.WorkingCopy)
	} else if draft.Request.Reports {
		update.Save = func(ctx context.Context, tx *store.Tx) error { return r.checkActiveModel(ctx, tx, i) }
	}
	update.Reports = []outbox.Candidate{r.reportCandidate(i)}
	return update, err
}

func (r *Radiographs) describePixels(
	ctx context.Context, i *record.Instance, workingCopy image.Image,
) (catalogue.Update, error) {
	isNew := i.ID == 0
	picture, err := asGrey(i, workingCopy)
	if err != nil {
		return catalogue.Update{}, err
	}

	var signature record.Signature
	if i.SignatureVersion == radiograph.SignatureVersion {
		// The stored signature is still good, and the encoder's part of it is slow to compute.
		signature, err = r.parts.Store.Signature(ctx, i.ID)
		if err != nil {
			return catalogue.Update{}, err
		}
	}
	if err := r.examine(ctx, i, &signature, picture); err != nil {
		return catalogue.Update{}, err
	}

	save := func(ctx context.Context, tx *store.Tx) error {
		if err := r.checkActiveModel(ctx, tx, i); err != nil {
			return err
		}
		if tagging := i.Tagging; isNew && tagging != nil {
			tx.AfterCommit(func() { metrics.CountTag(tagging.Confidence >= r.parts.ReportThreshold, tagging.Unfamiliar) })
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
	answer, err := model.Annotate(view, signature.Case)
	if err != nil {
		return err
	}
	signature.Belief = answer.Belief

	judgement := Judge(answer)
	// The upload of a search has no digest. Its tag goes nowhere, so the model's own answer will do.
	if i.Pixels != "" {
		judgement, err = r.heldOutAnswer(ctx, model.Name, i, answer)
		if err != nil {
			return err
		}
	}
	i.Tagging = Tag(model.Name, answer, judgement, i.Header, r.parts.Labeller)
	return nil
}

// Judge keeps of a model's answer what a tag and the header audit need.
func Judge(answer tagger.Answer) record.Judgement {
	return record.Judgement{
		Code:       answer.Code,
		Confidence: answer.Confidence,
		Axes:       answer.Axes,
		Evident:    sureAxes(answer.Code, answer.Axes),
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

// Tag joins a judgement of the pixels with the side and technique in the header, and notes where the two contradict
// each other. The answer gives the neighbours.
func Tag(
	model string, answer tagger.Answer, judgement record.Judgement, h record.Header, labeller *header.Labeller,
) *record.Tagging {
	tagging := &record.Tagging{
		Model:          model,
		Code:           header.Apply(judgement.Code, h),
		PixelCode:      judgement.Code,
		Confidence:     judgement.Confidence,
		Axes:           judgement.Axes,
		Unfamiliar:     answer.Unfamiliar,
		Contradictions: header.Contradictions(h, labeller.Label(h), judgement.Evident),
	}
	for _, n := range answer.Neighbours {
		tagging.Neighbours = append(tagging.Neighbours, record.Neighbour{Example: n.ID, Code: n.Code, Distance: n.Distance})
	}
	return tagging
}

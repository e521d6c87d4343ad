package radiographs

import (
	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/record"
)

// forgetTurn drops the turn that a model has found in an image, and marks the signature that rests on it as outdated.
// Each model judges the image as it lies in the archive, whatever an earlier one made of it.
func forgetTurn(i *record.Instance, signature *record.Signature) {
	if i.Turn() == radiograph.Upright {
		return
	}
	tagging := *i.Tagging
	tagging.Turn = radiograph.Upright
	i.Tagging = &tagging
	i.SignatureVersion = 0
	i.Encoder = ""
	signature.Embedding = nil
}

// annotateUpright returns a model's answer for the upright image. It is given the signature of the image as it lies,
// and replaces that with the upright image's.
func (r *Radiographs) annotateUpright(
	model *Model, view *radiograph.View, i *record.Instance, signature *record.Signature,
) (tagger.UprightAnswer, error) {
	upright, err := model.AnnotateUpright(view, signature.Case, r.parts.Encoder)
	if err == nil && upright.Turn != radiograph.Upright {
		signature.Case = upright.Case
		i.Encoder = r.Versions().Encoder
	}
	return upright, err
}

// WithTurn completes a tag with the image's turn. For a test pattern it returns a tag that states nothing, whatever the
// header or a held-out answer says.
func WithTurn(tagging *record.Tagging, upright tagger.UprightAnswer) *record.Tagging {
	if upright.TestPattern {
		return &record.Tagging{
			Model:       tagging.Model,
			Code:        irma.Unknown,
			PixelCode:   irma.Unknown,
			Unfamiliar:  true,
			TestPattern: true,
		}
	}
	tagging.Turn = upright.Turn
	return tagging
}

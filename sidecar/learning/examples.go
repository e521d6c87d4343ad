package learning

import (
	"context"
	"errors"
	"image"
	"io/fs"

	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/search"
	"example.com/akin/sidecar/store"
)

// maxExamples bounds a training set. It takes every correction, then the newest images.
const maxExamples = 120_000

var radiographs = search.Filter{Kinds: []string{intake.Radiograph}}

// trainingSet is the examples with the record of each.
type trainingSet struct {
	examples []tagger.Example
	records  []*store.Instance
}

func (l *Learner) gather(ctx context.Context) (trainingSet, error) {
	var set trainingSet
	seen := map[string]bool{} // one picture counts once, or it could be on both sides of a split
	c := l.catalogue
	add := func(page []*store.Instance) error {
		for _, i := range page {
			example := tagger.Example{
				ID: store.ExampleID(i.ID), Group: i.PatientKey(), Code: c.Labeller.Label(i.Header),
				Image: func() (*image.Gray, error) {
					img, err := c.Radiograph(ctx, i)
					if errors.Is(err, fs.ErrNotExist) { // deleted meanwhile, which must not undo a long training
						return image.NewGray(image.Rect(0, 0, 64, 64)), nil
					}
					return img, err
				},
			}
			if i.Correction != nil {
				example.Code, example.Trusted = i.Correction.Code, true
			}
			if seen[i.Pixels] || len(set.examples) == maxExamples {
				continue
			}
			if seen[i.Pixels] = example.Trusted; example.Code.IsUnknown() {
				continue
			}
			if encoder := c.Versions().Encoder; encoder != "" && i.Encoder == encoder {
				signature, err := c.Store.Signature(ctx, i.ID)
				if err != nil {
					return err
				}
				example.Embedding = signature.Embedding
			}
			seen[i.Pixels], i.Subject = true, nil
			set.examples, set.records = append(set.examples, example), append(set.records, i)
		}
		return nil
	}
	for _, corrected := range []bool{true, false} {
		if err := c.Store.Pages(ctx, store.Selection{Filter: radiographs, Corrected: corrected}, add); err != nil {
			return set, err
		}
	}
	return set, nil
}

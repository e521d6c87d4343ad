package learning

import (
	"context"
	"errors"
	"image"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/record"
)

// maxExamples bounds a training set. It takes every corrected image, and then the newest of the others.
const maxExamples = 120_000

var (
	allRadiographs       = record.Selection{Filter: record.Filter{Kinds: []record.Kind{record.Radiograph}}}
	correctedRadiographs = record.Selection{Filter: allRadiographs.Filter, Corrected: true}
)

// trainingSet is the examples, with the record of each.
type trainingSet struct {
	examples []tagger.Example
	records  []*record.Instance
}

func (s *trainingSet) add(example tagger.Example, i *record.Instance) {
	s.examples = append(s.examples, example)
	s.records = append(s.records, i)
}

func (s *trainingSet) labels() []irma.Code {
	labels := make([]irma.Code, len(s.examples))
	for n, example := range s.examples {
		labels[n] = example.Code
	}
	return labels
}

// gather collects the stored radiographs that have a label.
func (l *Learner) gather(ctx context.Context) (trainingSet, error) {
	var set trainingSet
	// A picture counts once, or it could be on both sides of a split into training and held-out images.
	seen := map[string]bool{}
	add := func(i *record.Instance) error {
		if seen[i.Pixels] || len(set.examples) == maxExamples {
			return nil
		}
		example := l.exampleOf(ctx, i)
		if example.Code.IsUnknown() {
			// If a person said that the code is unknown, the header of a copy must not supply one.
			seen[i.Pixels] = example.Trusted
			return nil
		}
		seen[i.Pixels] = true

		if encoder := l.radiographs.Versions().Encoder; encoder != "" && i.Encoder == encoder {
			signature, err := l.db.Signature(ctx, i.ID)
			if err != nil {
				return err
			}
			example.Embedding = signature.Embedding
		}
		// Training does not need the report's data set, which would take much memory.
		i.Subject = nil
		set.add(example, i)
		return nil
	}

	if err := l.catalogue.Each(ctx, correctedRadiographs, add); err != nil {
		return set, err
	}
	err := l.catalogue.Each(ctx, allRadiographs, add)
	return set, err
}

// exampleOf labels an image with a person's code, or else with its header's.
func (l *Learner) exampleOf(ctx context.Context, i *record.Instance) tagger.Example {
	example := tagger.Example{ID: record.ExampleID(i.ID), Group: i.PatientKey(), Code: l.radiographs.HeaderLabel(i)}
	if i.Correction != nil {
		example.Code = i.Correction.Code
		example.Trusted = true
	}
	example.Image = func() (*image.Gray, error) {
		picture, err := l.radiographs.WorkingCopy(ctx, i)
		if errors.Is(err, record.ErrNotFound) || errors.Is(err, record.ErrDamaged) {
			// The image was deleted meanwhile, or waits to be mended. Training goes on without it.
			return nil, tagger.ErrWithdrawn
		}
		return picture, err
	}
	return example
}

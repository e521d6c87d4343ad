package learning

import (
	"context"
	"errors"
	"image"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/features/witness"
	"example.com/akin/sidecar/record"
)

// maxExamples bounds a training set. It takes every corrected or taught image, and then the newest of the others.
const maxExamples = 120_000

var (
	allRadiographs       = record.Selection{Filter: record.Filter{Kinds: []record.Kind{record.Radiograph}}}
	correctedRadiographs = record.Selection{Filter: allRadiographs.Filter, Corrected: true}
	taughtRadiographs    = record.Selection{Filter: allRadiographs.Filter, Taught: true}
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

func (s *trainingSet) testimonies() []witness.Testimony {
	testimonies := make([]witness.Testimony, len(s.examples))
	for n, example := range s.examples {
		testimonies[n] = *example.Testimony
	}
	return testimonies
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
	candidates, err := l.gatherCandidates(ctx)
	if err != nil {
		return trainingSet{}, err
	}
	trust := witness.Learn(candidates.testimonies())

	var set trainingSet
	for n, example := range candidates.examples {
		if example.Code.Stated(irma.Anatomy) == "" {
			// The site's own words may name the body part, or one attribute may outweigh another.
			hearing := trust.Hear(*example.Testimony)
			probabilities := hearing.WithoutPixels()
			example.Code = hearing.Label(example.Code, &probabilities)
		}
		if example.Code.IsUnknown() {
			continue
		}
		i := candidates.records[n]
		if encoder := l.radiographs.Versions().Encoder; encoder != "" && i.Encoder == encoder {
			signature, err := l.db.Signature(ctx, i.ID)
			if errors.Is(err, record.ErrNotFound) {
				// The image was deleted meanwhile.
				continue
			}
			if err != nil {
				return trainingSet{}, err
			}
			example.Embedding = signature.Embedding
		}
		set.add(example, i)
	}
	return set, nil
}

// gatherCandidates collects the stored radiographs about which a person or the header says anything, even if only in
// unknown words.
func (l *Learner) gatherCandidates(ctx context.Context) (trainingSet, error) {
	var set trainingSet
	// A picture counts once, or it could be on both sides of a split into training and held-out images.
	seen := map[string]bool{}
	add := func(i *record.Instance) error {
		if seen[i.Pixels] || len(set.examples) == maxExamples {
			return nil
		}
		example := l.exampleOf(ctx, i)
		if example.Code.IsUnknown() && len(example.Testimony.Statements) == 0 {
			return nil
		}
		seen[i.Pixels] = true
		// Training does not need the report's data set, which would take much memory.
		i.Subject = nil
		set.add(example, i)
		return nil
	}

	for _, selection := range []record.Selection{correctedRadiographs, taughtRadiographs, allRadiographs} {
		if err := l.catalogue.Each(ctx, selection, add); err != nil {
			return set, err
		}
	}
	return set, nil
}

// withTaught returns a header's label with the axes that a person has taught. The label keeps an axis that only goes
// further than the person did.
func withTaught(label, taught irma.Code) irma.Code {
	for _, axis := range irma.Axes {
		if !strings.HasPrefix(label.Stated(axis), taught.Stated(axis)) {
			label = label.WithAxis(axis, taught.Axis(axis))
		}
	}
	return label
}

// exampleOf labels an image with a person's code, or else with its header's.
func (l *Learner) exampleOf(ctx context.Context, i *record.Instance) tagger.Example {
	example := tagger.Example{
		ID:        record.ExampleID(i.ID),
		Group:     i.PatientKey(),
		Code:      l.radiographs.HeaderLabel(i),
		Testimony: new(l.radiographs.Testimony(i)),
	}
	if i.IsTestPattern() {
		example.Code = irma.Unknown
		example.Testimony.Statements = nil
	}
	switch {
	case i.Correction != nil:
		example.Code = i.Correction.Code
		example.Trusted = true
	case i.Taught != nil:
		example.Code = withTaught(example.Code, i.Taught.Code)
		example.Trusted = true
	}
	example.Image = func() (*image.Gray, error) {
		picture, err := l.radiographs.WorkingCopy(ctx, i)
		if errors.Is(err, record.ErrNotFound) || errors.Is(err, record.ErrDamaged) {
			// The image was deleted meanwhile, or waits to be mended. Training goes on without it.
			return nil, tagger.ErrWithdrawn
		}
		if err != nil {
			return nil, err
		}
		// The image is learnt upright, as its stored embedding is.
		return i.Turn().Undo(picture), nil
	}
	return example
}

package learning

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/features/witness"
	"example.com/akin/sidecar/record"
)

// maxExamples bounds a training set. It takes every corrected or taught image, and then the newest of the others.
const maxExamples = 120_000

// errEnoughExamples ends the walk through a larger catalogue.
var errEnoughExamples = errors.New("the training set is full")

var (
	allRadiographs       = record.Selection{Filter: record.Filter{Kinds: []record.Kind{record.Radiograph}}}
	correctedRadiographs = record.Selection{Filter: allRadiographs.Filter, Corrected: true}
	taughtRadiographs    = record.Selection{Filter: allRadiographs.Filter, Taught: true}
)

// trainingSet is the examples, with the image of each.
type trainingSet struct {
	examples []tagger.Example
	images   []*trainingImage
}

// trainingImage is the little that training keeps of an image's record. Whole records would take gigabytes.
type trainingImage struct {
	id         int64
	pixels     string
	patientKey string
	// taggedBy names the model that has tagged the image, if any, and pixelCode is that model's answer.
	taggedBy  string
	pixelCode irma.Code
}

func newTrainingImage(i *record.Instance) *trainingImage {
	kept := &trainingImage{id: i.ID, pixels: i.Pixels, patientKey: i.PatientKey()}
	if i.Tagging != nil {
		kept.taggedBy = i.Tagging.Model
		kept.pixelCode = i.Tagging.PixelCode
	}
	return kept
}

func (s *trainingSet) add(example tagger.Example, i *trainingImage) {
	s.examples = append(s.examples, example)
	s.images = append(s.images, i)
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
		i := candidates.images[n]
		example.Image = func() (*image.Gray, error) { return l.loadUpright(ctx, i) }
		example.LoadEmbedding = func() ([]float32, error) { return l.loadEmbedding(ctx, i) }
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
	testimonies := sharedTestimonies{}
	add := func(i *record.Instance) error {
		if len(set.examples) == maxExamples {
			return errEnoughExamples
		}
		if seen[i.Pixels] {
			return nil
		}
		example := l.exampleOf(i)
		if example.Code.IsUnknown() && len(example.Testimony.Statements) == 0 {
			return nil
		}
		// A forgotten patient still has images while their erasure is under way, or if it was cut short.
		forgotten, err := l.db.Blocked(ctx, record.ForgottenPatient(i.PatientKey()))
		if err != nil || forgotten {
			return err
		}
		seen[i.Pixels] = true
		example.Testimony = testimonies.share(example.Testimony)
		set.add(example, newTrainingImage(i))
		return nil
	}

	for _, selection := range []record.Selection{correctedRadiographs, taughtRadiographs, allRadiographs} {
		err := l.catalogue.Each(ctx, selection, add)
		if err != nil && !errors.Is(err, errEnoughExamples) {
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
func (l *Learner) exampleOf(i *record.Instance) tagger.Example {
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
	return example
}

// loadUpright reads an image's working copy. The image is learnt upright, as its stored embedding is.
func (l *Learner) loadUpright(ctx context.Context, i *trainingImage) (*image.Gray, error) {
	present, err := l.db.InstanceByID(ctx, i.id)
	if err != nil {
		return nil, withdrawnIfGone(err)
	}
	if present.Pixels != i.pixels {
		return nil, tagger.ErrWithdrawn
	}
	picture, err := l.radiographs.WorkingCopy(ctx, present)
	if err != nil {
		return nil, withdrawnIfGone(err)
	}
	return present.Turn().Undo(picture), nil
}

// loadEmbedding reads an image's stored embedding. It returns nil unless the present encoder has made one.
func (l *Learner) loadEmbedding(ctx context.Context, i *trainingImage) ([]float32, error) {
	signature, err := l.db.Signature(ctx, i.id)
	if err != nil {
		return nil, withdrawnIfGone(err)
	}
	return signature.ComparableWith(l.radiographs.Versions()).Embedding, nil
}

// withdrawnIfGone lets training go on without an image that was deleted meanwhile, or that waits to be mended.
func withdrawnIfGone(err error) error {
	if errors.Is(err, record.ErrNotFound) || errors.Is(err, record.ErrDamaged) {
		return tagger.ErrWithdrawn
	}
	return err
}

// sharedTestimonies keeps one copy of each testimony, under its digest. A site's headers repeat a few protocols.
type sharedTestimonies map[[sha256.Size]byte]*witness.Testimony

// share returns the first testimony that it was given which says the same.
func (s sharedTestimonies) share(testimony *witness.Testimony) *witness.Testimony {
	digest := sha256.Sum256(fmt.Appendf(nil, "%#v", *testimony))
	if s[digest] == nil {
		s[digest] = testimony
	}
	return s[digest]
}

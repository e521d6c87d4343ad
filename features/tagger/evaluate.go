package tagger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/akin/features/internal/algebra"
	"example.com/akin/features/internal/scratch"
	"example.com/akin/features/radiograph"
)

// similarCount is the length of Outcome.Similar.
const similarCount = 10

// An Outcome is how one example fared with a model that did not train on it.
type Outcome struct {
	Answer Answer
	// Similar indexes the ten nearest other examples, nearest first: the Shortlist by Key, in the
	// order of Rerank. Every Belief in that search comes from the model that gave Answer.
	Similar []int
}

// CrossValidate answers for each example with a model trained on the other folds. folds[i] names
// the fold of examples[i]. The answers are those that Train and Annotate would give.
func CrossValidate(ctx context.Context, examples []Example, folds []string, opts Options) ([]Outcome, error) {
	learner, err := methodNamed(opts.Method)
	if err != nil {
		return nil, err
	}
	if len(folds) != len(examples) {
		return nil, fmt.Errorf("%d examples have %d folds: each needs one", len(examples), len(folds))
	}
	names := slices.Compact(slices.Sorted(slices.Values(folds)))
	if len(names) < 2 {
		return nil, errors.New("cross-validation needs at least two folds")
	}
	v := &crossValidation{
		method:   learner,
		opts:     opts,
		folds:    folds,
		samples:  make([]sample, len(examples)),
		cases:    make([]storedCase, len(examples)),
		outcomes: make([]Outcome, len(examples)),
	}
	err = withScratch(ctx, len(examples), opts, func(ctx context.Context, space *scratch.Space) error {
		return v.run(ctx, space, examples, names)
	})
	if err != nil {
		return nil, err
	}
	return v.outcomes, nil
}

// A crossValidation holds what all the folds share. Each slice has an element for each example.
type crossValidation struct {
	method   method
	opts     Options
	folds    []string
	samples  []sample
	cases    []storedCase
	outcomes []Outcome
}

// run observes the examples, and tests each of the named folds.
func (v *crossValidation) run(ctx context.Context, space *scratch.Space, examples []Example, names []string) error {
	progress := newProgress(v.opts.Progress, len(examples)+len(names))
	observe := func(i int, view *radiograph.View, embedding []float32) error {
		v.samples[i] = v.method.sample(space, examples[i], view, embedding)
		v.cases[i] = storeCase(space, Case{Signature: view.Signature(), Embedding: embedding})
		return nil
	}
	if err := eachImage(ctx, examples, v.opts.Encoder, progress, observe); err != nil {
		return err
	}
	for _, name := range names {
		if err := v.testFold(ctx, name); err != nil {
			return fmt.Errorf("fold %s: %w", name, err)
		}
		progress.step()
	}
	return nil
}

// testFold trains on the samples outside one fold, and fills in the outcomes of those in it.
func (v *crossValidation) testFold(ctx context.Context, fold string) error {
	inFold := func(i int) bool { return v.folds[i] == fold }
	var training []sample
	for i, s := range v.samples {
		if !inFold(i) {
			training = append(training, s)
		}
	}
	model, err := v.method.train(ctx, training, v.opts)
	if err != nil {
		return err
	}
	err = algebra.Parallel(ctx, len(v.samples), func(i int) error {
		answer, err := model.classifier.answer(v.samples[i].observation())
		// The search runs over all cases, so each needs this model's belief, whatever its fold.
		v.cases[i].belief = answer.Belief
		if inFold(i) {
			v.outcomes[i].Answer = answer
		}
		return err
	})
	if err != nil {
		return err
	}
	return findSimilar(ctx, v.cases, inFold, v.outcomes)
}

// Test answers for each example with a model that has been trained already, as AnnotateUpright does.
func Test(ctx context.Context, model *Model, examples []Example, opts Options) ([]Outcome, error) {
	needed := model.info.Encoder
	if needed != "" && (opts.Encoder == nil || opts.Encoder.Name() != needed) {
		return nil, fmt.Errorf("the model needs the encoder %s", needed)
	}
	outcomes := make([]Outcome, len(examples))
	cases := make([]storedCase, len(examples))
	err := withScratch(ctx, len(examples), opts, func(ctx context.Context, space *scratch.Space) error {
		annotate := func(i int, view *radiograph.View, embedding []float32) error {
			asGiven := Case{Signature: view.Signature(), Embedding: embedding}
			upright, err := model.AnnotateUpright(view, asGiven, opts.Encoder)
			outcomes[i].Answer = upright.Answer
			cases[i] = storeCase(space, upright.Case)
			cases[i].belief = upright.Belief
			return err
		}
		progress := newProgress(opts.Progress, len(examples))
		if err := eachImage(ctx, examples, opts.Encoder, progress, annotate); err != nil {
			return err
		}
		everyCase := func(int) bool { return true }
		return findSimilar(ctx, cases, everyCase, outcomes)
	})
	if err != nil {
		return nil, err
	}
	return outcomes, nil
}

// findSimilar fills in Outcome.Similar for each case that isQuery selects, by searching all the other cases.
func findSimilar(ctx context.Context, cases []storedCase, isQuery func(int) bool, outcomes []Outcome) error {
	keys := make([]radiograph.Key, len(cases))
	for i := range cases {
		keys[i] = cases[i].key
	}
	return algebra.Parallel(ctx, len(cases), func(query int) error {
		if !isQuery(query) {
			return nil
		}
		distances := make([]uint32, len(keys))
		radiograph.KeyDistances(&keys[query], keys, distances)
		shortlist := nearest(distances, Shortlist, func(i int) bool { return i == query })
		candidates := make([]Case, len(shortlist))
		for n, i := range shortlist {
			candidates[n] = cases[i].read()
		}
		reranked := Rerank(cases[query].read(), candidates)
		for _, i := range nearest(reranked, similarCount, nil) {
			outcomes[query].Similar = append(outcomes[query].Similar, shortlist[i])
		}
		return nil
	})
}

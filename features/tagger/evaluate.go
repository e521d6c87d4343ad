package tagger

import (
	"context"
	"errors"
	"fmt"
	"slices"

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
	how, err := methodNamed(opts.Method)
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
	progress := newProgress(opts.Progress, len(examples)+len(names))
	samples, cases := make([]sample, len(examples)), make([]Case, len(examples))
	err = eachImage(ctx, examples, opts.Encoder, progress, func(i int, view *radiograph.View, embedding []float32) error {
		samples[i] = how.sample(examples[i], view, embedding)
		cases[i] = Case{Signature: view.Signature(), Embedding: embedding}
		return nil
	})
	if err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(examples))
	for _, name := range names {
		if err := validateFold(ctx, how, samples, cases, func(i int) bool { return folds[i] == name }, opts, outcomes); err != nil {
			return nil, fmt.Errorf("fold %s: %w", name, err)
		}
		progress.step()
	}
	return outcomes, nil
}

// validateFold trains on the samples that are not held, and fills in the outcomes of those that are.
func validateFold(ctx context.Context, how method, samples []sample, cases []Case, held func(int) bool, opts Options, outcomes []Outcome) error {
	var training []sample
	for i, s := range samples {
		if !held(i) {
			training = append(training, s)
		}
	}
	model, err := how.train(ctx, training, opts)
	if err != nil {
		return err
	}
	err = parallel(ctx, len(samples), func(i int) error {
		answer, err := model.classifier.answer(samples[i].observation)
		if cases[i].Belief = answer.Belief; held(i) {
			outcomes[i].Answer = answer
		}
		return err
	})
	if err != nil {
		return err
	}
	return findSimilar(ctx, cases, held, outcomes)
}

// Test answers for each example with a model that has been trained already.
func Test(ctx context.Context, model *Model, examples []Example, opts Options) ([]Outcome, error) {
	if want := model.info.Encoder; want != "" && (opts.Encoder == nil || opts.Encoder.Name() != want) {
		return nil, fmt.Errorf("the model needs the encoder %s", want)
	}
	outcomes, cases := make([]Outcome, len(examples)), make([]Case, len(examples))
	progress := newProgress(opts.Progress, len(examples))
	err := eachImage(ctx, examples, opts.Encoder, progress, func(i int, view *radiograph.View, embedding []float32) (err error) {
		cases[i] = Case{Signature: view.Signature(), Embedding: embedding}
		outcomes[i].Answer, err = model.Annotate(view, cases[i])
		cases[i].Belief = outcomes[i].Answer.Belief
		return err
	})
	if err != nil {
		return nil, err
	}
	return outcomes, findSimilar(ctx, cases, func(int) bool { return true }, outcomes)
}

// findSimilar searches all the other cases for each query.
func findSimilar(ctx context.Context, cases []Case, isQuery func(int) bool, outcomes []Outcome) error {
	keys := make([]radiograph.Key, len(cases))
	for i, c := range cases {
		keys[i] = c.Signature.Key
	}
	return parallel(ctx, len(cases), func(query int) error {
		if !isQuery(query) {
			return nil
		}
		distances := make([]uint32, len(keys))
		radiograph.KeyDistances(&keys[query], keys, distances)
		shortlist := nearest(distances, Shortlist, func(i int) bool { return i == query })
		candidates := make([]Case, len(shortlist))
		for i, index := range shortlist {
			candidates[i] = cases[index]
		}
		for _, i := range nearest(Rerank(cases[query], candidates), similarCount, nil) {
			outcomes[query].Similar = append(outcomes[query].Similar, shortlist[i])
		}
		return nil
	})
}

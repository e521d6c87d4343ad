package rankings

import (
	"context"

	"example.com/akin/sidecar/record"
)

// Poll does one round of [Rankings.Run], as if every ranking had rested long enough.
func (r *Rankings) Poll(ctx context.Context) error { return (&schedule{Rankings: r}).poll(ctx) }

// BeginLearning does what comes before a ranking is learnt, and returns the function that does the rest.
func (r *Rankings) BeginLearning(ctx context.Context, name string) (finish func() error, err error) {
	tally, err := r.tallyOf(ctx, name, nil)
	if err != nil {
		return nil, err
	}
	ranking, err := r.ask(ctx, tally)
	return func() error { return r.update(ctx, ranking, tally, mirrorImages{}) }, err
}

// WithRareValues is for the test of the sample.
func WithRareValues(pool []*record.FindingCase, limit int) []*record.FindingCase {
	return withRareValues(pool, limit)
}

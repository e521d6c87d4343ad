package learning

import (
	"context"
	"errors"
	"time"

	"example.com/akin/sidecar/record"
)

// trainingLock is held for the whole of a training, on whichever node.
const trainingLock = "training"

const errTrainingAlready = record.Conflict("a model is being trained already")

const interruptedTraining = "it was interrupted before its end"

// Training is the training that is under way, or else the last one. It is stored as JSON.
type Training struct {
	StartedAt time.Time `json:"started_at"`
	Running   bool      `json:"running"`
	// Failure says why it ended in an error. Too few labels are none, as [Learner.Explain] tells of those.
	Failure string `json:"failure,omitempty"`
}

// tooFewLabelsError ends an attempt to train before any work is done.
type tooFewLabelsError struct{ record.Conflict }

func (e tooFewLabelsError) Unwrap() error { return e.Conflict }

// LatestTraining returns the training that is under way on any node, or else the last one, or nil.
func (l *Learner) LatestTraining(ctx context.Context) (*Training, error) {
	noted, err := l.notedTraining(ctx)
	if noted == nil || !noted.Running {
		return noted, err
	}
	alive, err := l.db.Locks().Held(ctx, trainingLock)
	if alive || err != nil {
		return noted, err
	}

	// Either it has ended since the note was read, or its process has.
	latest, err := l.notedTraining(ctx)
	if latest != nil && latest.Running && latest.StartedAt.Equal(noted.StartedAt) {
		return &Training{StartedAt: noted.StartedAt, Failure: interruptedTraining}, nil
	}
	return latest, err
}

func (l *Learner) notedTraining(ctx context.Context) (training *Training, err error) {
	_, err = l.db.Notes("learning").Get(ctx, "training", &training)
	return training, err
}

func (l *Learner) noteTraining(ctx context.Context, training Training) error {
	return l.db.Notes("learning").Put(ctx, map[string]any{"training": training})
}

// noteEndOfTraining notes the outcome of the training that started at some time.
func (l *Learner) noteEndOfTraining(ctx context.Context, startedAt time.Time, outcome error) error {
	ended := Training{StartedAt: startedAt}
	_, tooFewLabels := errors.AsType[tooFewLabelsError](outcome)
	if outcome != nil && !tooFewLabels {
		ended.Failure = outcome.Error()
	}
	return l.noteTraining(ctx, ended)
}

// TrainDetached is [Learner.Train] for a caller that may go away, such as a browser. If ctx ends, only the waiting
// does. The training goes on until it is done, or until [Learner.Close].
func (l *Learner) TrainDetached(ctx context.Context) (*record.Model, error) {
	type outcome struct {
		model *record.Model
		err   error
	}
	ended := make(chan outcome, 1)
	l.detached.Go(func() {
		model, err := l.Train(l.lifetime)
		ended <- outcome{model: model, err: err}
	})
	select {
	case result := <-ended:
		return result.model, result.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Close interrupts a training that [Learner.TrainDetached] has started, and waits until it has ended.
func (l *Learner) Close() {
	l.endLifetime()
	l.detached.Wait()
}

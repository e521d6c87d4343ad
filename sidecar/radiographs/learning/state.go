package learning

import (
	"context"
	"errors"

	"example.com/akin/sidecar/record"
)

// State says whether a model tags, and if not, whether it could.
type State string

const (
	// Active is the state of the model that tags.
	Active State = "active"
	// Available is that of any other model whose file is there.
	Available State = "available"
	// Overridden is that of the model which would tag if the configuration did not pin a file.
	Overridden State = "overridden"
	// Missing is that of a model whose file has gone without Akin's doing.
	Missing State = "missing"
	// Unusable is that of a model whose encoder is not installed, or of the chosen one if its file cannot be read.
	Unusable State = "unusable"
	// Removed is that of a model whose file Akin has deleted.
	Removed State = "removed"
)

// Condition is the present state of a model, which its record alone does not tell.
type Condition struct {
	State State
	// Reason explains the states Overridden, Missing and Unusable.
	Reason string
}

const errFileMissing = record.Conflict("its file is missing; put it back from a backup, or use or train another model")

// Condition finds out the present state of a model.
func (l *Learner) Condition(ctx context.Context, m *record.Model) (Condition, error) {
	if m.Removed {
		return Condition{State: Removed}, nil
	}
	loaded := l.radiographs.Model()
	isLoaded := loaded != nil && loaded.Name == m.Name()
	hasFile, err := l.blobs.Has(ctx, blobName(m))
	if err != nil {
		return Condition{}, err
	}
	encoderErr := checkEncoderName(m.Encoder, l.radiographs.Encoder())

	switch {
	case !hasFile && isLoaded:
		return Condition{State: Missing, Reason: "it tags only until Akin restarts, as " + errFileMissing.Error()}, nil
	case !hasFile:
		return Condition{State: Missing, Reason: errFileMissing.Error()}, nil
	case encoderErr != nil:
		return Condition{State: Unusable, Reason: encoderErr.Error()}, nil
	case !m.Active:
		return Condition{State: Available}, nil
	case l.Pinned():
		return Condition{State: Overridden, Reason: "the configuration pins a model file, which tags in its place"}, nil
	case isLoaded:
		return Condition{State: Active}, nil
	}
	return Condition{State: Unusable, Reason: l.whyNotLoaded(ctx, m).Error()}, nil
}

// whyNotLoaded says why the model that is chosen to tag does not.
func (l *Learner) whyNotLoaded(ctx context.Context, m *record.Model) error {
	if _, err := l.load(ctx, m); err != nil {
		return err
	}
	return errors.New("it is not loaded yet; if that lasts, run `akin model use " + m.Name() + "`")
}

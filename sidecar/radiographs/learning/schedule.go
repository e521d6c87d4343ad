package learning

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"example.com/akin/sidecar/internal/background"
)

// inventory is what there was to learn from at some time. That of the last attempt to train is stored as JSON.
type inventory struct {
	Images int `json:"images"`
	// Corrections counts the times that a picture has been corrected, or has had its correction withdrawn.
	Corrections int `json:"corrections"`
	// Teaching counts the times that a picture has been given an answer, or has had one withdrawn.
	Teaching int `json:"teaching"`
	// Objected is the time of the last objection to a systematic error that no model has learnt from.
	Objected time.Time `json:"objected,omitzero"`
	// Labelled counts the images that have a label. Only an attempt to train finds that out.
	Labelled int `json:"labelled"`
	// Tainted is the version of the active model if that must be replaced, and otherwise 0.
	Tainted int `json:"tainted"`
	// Settings changes with the parts of the configuration that bear on training.
	Settings string    `json:"settings"`
	At       time.Time `json:"at"`
}

func (l *Learner) takeInventory(ctx context.Context) (now inventory, err error) {
	now.At = time.Now()
	now.Settings = fmt.Sprint(l.cfg.Learning.MinImages, l.cfg.Learning.Rules, l.radiographs.Versions().Encoder)
	now.Settings += " " + l.radiographs.Vocabulary().Fingerprint()
	active, err := l.active(ctx)
	if err != nil {
		return now, err
	}
	if active != nil && active.Tainted {
		now.Tainted = active.Version
	}
	now.Images, err = l.catalogue.Count(ctx, allRadiographs)
	if err != nil {
		return now, err
	}
	now.Teaching, err = l.db.CountTeachingWork(ctx)
	if err != nil {
		return now, err
	}
	now.Objected, err = l.radiographs.LastObjection(ctx)
	if err != nil {
		return now, err
	}
	now.Corrections, err = l.db.CountCorrectionWork(ctx)
	return now, err
}

func (l *Learner) saveAttempt(ctx context.Context, attempt inventory) error {
	return l.db.Notes("learning").Put(ctx, map[string]any{"attempt": attempt})
}

func (l *Learner) lastAttempt(ctx context.Context) (attempt inventory, err error) {
	_, err = l.db.Notes("learning").Get(ctx, "attempt", &attempt)
	return attempt, err
}

// worthTraining tells whether enough is new since the last attempt.
func worthTraining(now, last inventory, minImages int) bool {
	// Every attempt ends with the removal of the tainted model, even if there are too few images for a successor.
	if now.Tainted != 0 {
		return true
	}
	if now.Images < minImages {
		return false
	}
	const day = 24 * time.Hour
	age := now.At.Sub(last.At)
	newImages := now.Images - last.Images
	newCorrections := now.Corrections - last.Corrections

	otherSettings := now.Settings != last.Settings
	// Waiting for growth by a fifth keeps all the training that a site ever does in proportion to its size.
	grown := newImages >= last.Images/5
	// A site with too few labels tries again once as many images have come as were missing, and at least 2% more.
	mayHaveEnoughLabels := last.Labelled < minImages && newImages >= max(minImages-last.Labelled, last.Images/50)
	corrected := newCorrections >= 20 || (newCorrections > 0 && age > day)
	aged := newImages != 0 && age > 30*day
	return otherSettings || grown || mayHaveEnoughLabels || corrected || aged
}

// worthLearningAnswers tells whether teaching or an objection makes training due. The last answer was given idle ago.
//
// A few answers wait until the person has stopped, so that a sitting does not make a version for each of them.
func worthLearningAnswers(now, last inventory, idle time.Duration, minImages int) bool {
	const (
		endOfSitting = 20 * time.Second
		// Training and tagging again take longer in a large archive, and so does the rest between two trainings.
		restPerImage = 20 * time.Millisecond
	)
	changes := now.Teaching - last.Teaching
	mayHaveEnoughLabels := now.Images >= minImages && last.Labelled+changes >= minImages
	objected := now.Objected.After(last.At)
	hasNews := changes != 0 || objected
	if !hasNews || !mayHaveEnoughLabels {
		return false
	}
	if last.Labelled < minImages {
		return true
	}
	rested := now.At.Sub(last.At) >= time.Duration(now.Images)*restPerImage
	grown := changes >= last.Labelled/5
	return rested && (grown || idle >= endOfSitting)
}

const (
	// quietTime is how long no image or answer must arrive before training starts.
	quietTime = 3 * time.Second
	// longestDelay is how long a steady stream of images can put training off.
	longestDelay = 30 * time.Minute
)

// Run trains whenever it is worth it, until ctx ends. Only one node of a cluster does so at a time.
// Where a model is pinned, or automatic learning is off, it only removes tainted models.
func (l *Learner) Run(ctx context.Context) {
	var duties sync.WaitGroup
	duties.Go(func() { l.db.Locks().Lead(ctx, "removing tainted models", l.keepRemovingTainted) })
	if l.trainsByItself() {
		duties.Go(func() { l.db.Locks().Lead(ctx, "learning", l.keepTrained) })
	}
	duties.Wait()
}

// keepRemovingTainted finishes any removal that was cut short, or was left to a training that had just ended.
func (l *Learner) keepRemovingTainted(ctx context.Context) {
	for {
		if err := l.removeTaintedUnlessTraining(ctx); err != nil && ctx.Err() == nil {
			l.log.Error("removing a model that learnt from a forgotten patient failed, and will be tried again", "error", err)
		}
		if !background.Sleep(ctx, time.Minute, nil) {
			return
		}
	}
}

func (l *Learner) keepTrained(ctx context.Context) {
	var previous inventory
	lastNotDue := time.Now()
	lastAnswer := time.Now()
	pause := quietTime
	for background.Sleep(ctx, pause, nil) {
		now, due, err := l.trainingIsDue(ctx, time.Since(lastAnswer))
		// Counting a large archive takes a while, and may use a hundredth of the time.
		pause = max(quietTime, 100*time.Since(now.At))

		if now.Teaching != previous.Teaching {
			lastAnswer = now.At
		}
		quiet := now.Images == previous.Images && now.Teaching == previous.Teaching
		previous = now
		switch {
		case !due:
			lastNotDue = now.At
		case quiet || now.At.Sub(lastNotDue) > longestDelay:
			_, err = l.Train(ctx)
		}

		// After any other error the training is still due, and would be repeated without rest.
		_, tooFewLabels := errors.AsType[tooFewLabelsError](err)
		expected := tooFewLabels || errors.Is(err, errTrainingAlready)
		if err != nil && !expected && ctx.Err() == nil {
			l.log.Error("training failed, and will be tried again", "error", err)
			pause = 5 * time.Minute
		}
	}
}

// trainingIsDue takes an inventory, and compares it with that of the last attempt. The last answer was given idle ago.
func (l *Learner) trainingIsDue(ctx context.Context, idle time.Duration) (now inventory, due bool, err error) {
	now, err = l.takeInventory(ctx)
	if err != nil {
		return now, false, err
	}
	last, err := l.lastAttempt(ctx)
	if err != nil {
		return now, false, err
	}
	minImages := l.cfg.Learning.MinImages
	return now, worthTraining(now, last, minImages) || worthLearningAnswers(now, last, idle, minImages), nil
}

package ingest

import (
	"context"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/record"
)

// This file takes in the photographs that were skipped under an earlier version of Akin, or under other rules.

const (
	// reconsiderBatch is how many refusals are read at a time. The progress is saved after each batch.
	reconsiderBatch = 200
	// reconsiderEvery is how long a lane waits once it is through. Only a restart can bring other rules.
	reconsiderEvery = 24 * time.Hour
)

// reconsideration is how far the skipped objects of one archive have been looked at again. It is stored as a note.
type reconsideration struct {
	// Fingerprint is that of the version and the rules under which they were looked at.
	Fingerprint string `json:"fingerprint"`
	// After is the last subject that was looked at, until all have been.
	After string `json:"after,omitempty"`
	Done  bool   `json:"done,omitempty"`
}

func (l *Lane) keepReconsidering(ctx context.Context) {
	reconsider := func(ctx context.Context) (time.Duration, error) {
		return reconsiderEvery, l.ReconsiderPhotographs(ctx)
	}
	l.Link.Monitor.Repeat(ctx, "looking again at skipped photographs", nil, reconsider)
}

// ReconsiderPhotographs fetches again the archive's skipped objects that may be cervigrams, once after each change of
// how those are recognised. It gives way to new images, and goes on where it stopped.
func (l *Lane) ReconsiderPhotographs(ctx context.Context) error {
	x := l.indexer
	routing := x.parts.Config.Intake
	notes := x.parts.Store.Notes("skipped photographs")
	var progress reconsideration
	if _, err := notes.Get(ctx, x.name, &progress); err != nil {
		return err
	}
	if progress.Fingerprint != routing.Fingerprint() {
		progress = reconsideration{Fingerprint: routing.Fingerprint()}
	}

	for !progress.Done {
		skips, err := x.parts.Store.SkipsAfter(ctx, x.name, progress.After, reconsiderBatch)
		if err != nil {
			return err
		}
		for _, skip := range skips {
			progress.After = skip.Subject
			if !routing.MayTakeRefused(skip) {
				continue
			}
			x.parts.Priority.WaitForLive(ctx)
			// The task is like one from a listing, so the image is not reported or routed as a new one would be.
			task := record.Task{Event: event.Stored, Instance: skip.Task.Instance}
			if err := x.completeIfHeld(ctx, task); err != nil {
				return err
			}
		}
		progress.Done = len(skips) < reconsiderBatch
		if progress.Done {
			progress.After = ""
		}
		if err := notes.Put(ctx, map[string]any{x.name: progress}); err != nil {
			return err
		}
	}
	return nil
}

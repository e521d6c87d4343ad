package ingest

import (
	"context"
	"errors"
	"time"

	"example.com/akin/sidecar/record"
)

const (
	// repairEvery is how often a lane looks for damaged working copies on the list of failures.
	// No signal would do, since another process, such as a backup, may have listed them.
	repairEvery = 2 * time.Second
	// repairBatch is how many of them are read from the list at a time.
	repairBatch = 100
)

// keepRepaired mends the archive's damaged working copies as they are found, until ctx ends.
func (l *Lane) keepRepaired(ctx context.Context) {
	l.Link.Monitor.Repeat(ctx, "mending working copies", nil, func(ctx context.Context) (time.Duration, error) {
		return repairEvery, l.Repair(ctx)
	})
}

// Repair fetches again each of the archive's images whose working copy is listed as damaged. It gives way to new
// images. One that cannot be fetched becomes a dead letter.
func (l *Lane) Repair(ctx context.Context) error {
	x := l.indexer
	selection := record.RefusalSelection{Archives: []string{x.name}, Outcomes: []record.Outcome{record.Damaged}}
	for {
		damaged, err := x.Refusals(ctx, selection, repairBatch)
		if err != nil {
			return err
		}
		for _, damage := range damaged {
			x.parts.Priority.WaitForLive(ctx)
			if err := x.repair(ctx, *damage.Task); err != nil {
				return err
			}
		}
		if len(damaged) < repairBatch {
			return nil
		}
	}
}

// repair takes one image along the ordinary path, on which the catalogue mends its working copy.
// Unless it returns an error, the image is no longer listed as damaged: it is mended, or it is a dead letter.
func (x *indexer) repair(ctx context.Context, task record.Task) error {
	// An image that the archive denies is left to reconciliation, which doubts an archive that denies too many.
	if err := x.completeIfHeld(ctx, task); err != nil {
		return err
	}

	stillDamaged, err := x.refusal(ctx, x.name, task.SOPInstanceUID, record.Damaged)
	if err != nil || stillDamaged == nil {
		return err
	}
	cause := errors.New("the working copy is damaged, and the archive did not give the image; " +
		"store it there again, or run `akin failures retry`")
	return x.refuse(ctx, task.SOPInstanceUID, &task, cause)
}

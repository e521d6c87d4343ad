package ingest

import (
	"context"
	"time"

	"example.com/akin/sidecar/record"
)

// Waiting counts the events that are not yet handled, by archive. It includes archives that are not configured.
// It is empty during an outage of NATS, which shows among each archive's faults.
func (in *Ingest) Waiting(ctx context.Context) map[string]int {
	if !in.Connected() {
		return nil
	}
	waiting, _ := in.bus.Waiting(ctx)
	return waiting
}

// OldestWait returns how long the oldest of an archive's waiting events has waited, or 0 if that is unknown.
func (in *Ingest) OldestWait(ctx context.Context, archive string) time.Duration {
	if !in.Connected() {
		return 0
	}
	age, _ := in.bus.OldestAge(ctx, archive)
	return age
}

// Counts are the numbers of an archive's objects that are not in the catalogue, or not yet in the archive.
type Counts struct {
	// Spooled counts the pushed objects that the archive is not yet seen to hold.
	Spooled int
	// Skipped counts the sound objects that are not for Akin, whether or not they were fetched, and the dismissed ones.
	Skipped int
	// DeadLetters also counts the images whose working copy waits to be mended.
	DeadLetters int
}

// Count counts the objects of an archive.
func (in *Ingest) Count(ctx context.Context, archive string) (Counts, error) {
	byOutcome, err := in.parts.Store.RefusalCounts(ctx, archive)
	if err != nil {
		return Counts{}, err
	}
	skipped := 0
	for _, outcome := range record.SkippedOutcomes {
		skipped += byOutcome[string(outcome)]
	}
	spooled, err := in.parts.Store.CountOriginals(ctx, archive, time.Now())
	return Counts{
		Spooled:     spooled,
		Skipped:     skipped,
		DeadLetters: byOutcome[string(record.DeadLetter)] + byOutcome[string(record.Damaged)],
	}, err
}

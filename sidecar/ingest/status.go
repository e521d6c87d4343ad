package ingest

import (
	"context"
	"time"

	"example.com/akin/sidecar/record"
)

// Backlogs returns the pushed objects and the events that are not yet handled, by archive. It includes the archives that
// are not configured, if anything waits for them.
func (in *Ingest) Backlogs(ctx context.Context) (map[string]record.Backlog, error) {
	// The spool comes first, so that an object whose event is published meanwhile is not missed.
	backlogs, err := in.parts.Spool.Unannounced(ctx)
	if err != nil {
		return nil, err
	}
	for archive, count := range in.waitingEvents(ctx) {
		if count == 0 {
			continue
		}
		events := record.Backlog{Count: count}
		if age, _ := in.bus.OldestAge(ctx, archive); age > 0 {
			events.Oldest = time.Now().Add(-age)
		}
		backlogs[archive] = backlogs[archive].Plus(events)
	}
	return backlogs, nil
}

// waitingEvents counts the events that are not yet handled, by archive.
// It is empty during an outage of NATS, which shows among each archive's faults.
func (in *Ingest) waitingEvents(ctx context.Context) map[string]int {
	if !in.Connected() {
		return nil
	}
	waiting, _ := in.bus.Waiting(ctx)
	return waiting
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
	spooled, err := in.parts.Spool.Count(ctx, archive)
	return Counts{
		Spooled:     spooled,
		Skipped:     skipped,
		DeadLetters: byOutcome[string(record.DeadLetter)] + byOutcome[string(record.Damaged)],
	}, err
}

package spool

import (
	"context"
	"slices"
	"time"

	"example.com/akin/sidecar/record"
)

// An object is acknowledged before the database has its record. So each count looks in memory first, and then in the
// database. An object that is recorded in between is counted twice, but none is missed.

// Count counts an archive's objects in the spool, without those that clash.
func (s *Spool) Count(ctx context.Context, archive string) (int, error) {
	unrecorded := 0
	for _, o := range s.unrecordedNow(ctx) {
		if o.Archive == archive && o.Clash == "" {
			unrecorded++
		}
	}
	recorded, err := s.db.CountOriginals(ctx, archive, time.Now())
	return unrecorded + recorded, err
}

// Unannounced returns each archive's backlog of objects whose events are still to be published.
func (s *Spool) Unannounced(ctx context.Context) (map[string]record.Backlog, error) {
	unrecorded := s.unrecordedNow(ctx)
	backlogs, err := s.db.UnannouncedByArchive(ctx)
	if err != nil {
		return nil, err
	}
	for _, o := range unrecorded {
		backlogs[o.Archive] = backlogs[o.Archive].Plus(record.Backlog{Count: 1, Oldest: o.Received})
	}
	return backlogs, nil
}

// unrecordedNow returns the objects that are not yet in the database, including those that a killed process has left.
func (s *Spool) unrecordedNow(ctx context.Context) []*record.Original {
	if !s.shared {
		// A shelf that cannot be read is a fault of announcing, which the status must still be able to show.
		_ = s.open(ctx)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.unrecorded)
}

package receive

import (
	"context"
	"time"
)

// In a cluster, every node writes to one shelf, so an object without a record may be one that another node is
// still taking. There a sender is told of success only once the database has the record too.

// Sweep records the objects from before a time that lie on a shared shelf without a record: those of a node
// that was lost before it answered their sender, or of a database that was restored.
func (s *Spool) Sweep(ctx context.Context, before time.Time) error {
	found, _, _, err := s.survey(ctx, before.UnixNano())
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.unrecorded = append(s.unrecorded, found...)
	s.mu.Unlock()
	defer s.Arrived.Ring()
	return s.Record(ctx)
}

// measure learns how full all the nodes have made a shared spool.
func (s *Spool) measure(ctx context.Context) error {
	used, err := s.db.OriginalsSize(ctx)
	if err != nil {
		return err
	}
	s.used.Store(used)
	return s.count(ctx, 0)
}

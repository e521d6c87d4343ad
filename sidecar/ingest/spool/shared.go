package spool

import (
	"context"
	"time"
)

// In a cluster, every node writes to one shelf, so an object without a record may be one that another node is
// still receiving. There a sender is told of success only once the database has the record too.

// Sweep records the objects from before a time that are on a shared shelf without a record. They are left by a node
// that failed before it answered their sender, or by restoring an older database.
func (s *Spool) Sweep(ctx context.Context, before time.Time) error {
	found, err := s.scanShelf(ctx, before.UnixNano())
	if err != nil {
		return err
	}
	s.addUnrecorded(found.unrecorded...)
	defer s.Arrived.Raise()
	return s.Record(ctx)
}

// refreshUsage reads from the database how many bytes and objects all the nodes have put in a shared spool.
func (s *Spool) refreshUsage(ctx context.Context) error {
	used, err := s.db.OriginalsSize(ctx)
	if err != nil {
		return err
	}
	s.usedBytes.Store(used)
	return s.recountQueue(ctx, 0)
}

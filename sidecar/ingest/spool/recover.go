package spool

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"

	"example.com/akin/sidecar/record"
)

// open recovers, on its first call, what an earlier process has left on the shelf.
// In a cluster it only refreshes the usage, and [Spool.Sweep] does the recovering.
func (s *Spool) open(ctx context.Context) error {
	if s.shared {
		return s.refreshUsage(ctx)
	}
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.opened {
		return nil
	}
	found, err := s.scanShelf(ctx, math.MaxInt64)
	if err != nil {
		return err
	}
	s.usedBytes.Store(found.usedBytes)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unrecorded = found.unrecorded
	s.lastStamp = found.lastStamp
	s.opened = true
	return nil
}

// shelfContents is what a scan of the shelf has found.
type shelfContents struct {
	unrecorded []*record.Original
	// usedBytes is the size of the unrecorded and the recorded objects together.
	usedBytes int64
	// lastStamp is the greatest stamp in any name.
	lastStamp int64
}

// scanShelf finds the objects up to a stamp that have no record.
func (s *Spool) scanShelf(ctx context.Context, upToStamp int64) (*shelfContents, error) {
	names, err := s.shelf.Survey(ctx)
	if err != nil {
		return nil, fmt.Errorf("the spool: %w", err)
	}
	recorded, err := s.db.Originals(ctx)
	if err != nil {
		return nil, err
	}
	found := &shelfContents{}
	recordedSizes := map[string]int64{}
	for _, o := range recorded {
		recordedSizes[o.Name] = o.Size
		found.usedBytes += o.Size
	}
	for _, name := range names {
		stamp, ok := stampOf(name)
		if !ok {
			continue
		}
		found.lastStamp = max(found.lastStamp, stamp)
		if recordedSizes[name] > 0 || stamp > upToStamp {
			continue
		}
		o, err := s.recoverObject(ctx, name)
		// A file may be gone because another node has released it.
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the spool's %s: %w", name, err)
		}
		if o != nil {
			found.unrecorded = append(found.unrecorded, o)
			found.usedBytes += o.Size
		}
	}
	return found, nil
}

// recoverObject describes a file that has no record. If the file is unusable, it deletes it and returns nil.
// That loses nothing, since the sender of such a file was never told of success.
func (s *Spool) recoverObject(ctx context.Context, name string) (*record.Original, error) {
	const unknownSize = 0
	o, err := s.inspect(ctx, name, unknownSize)
	if errors.Is(err, errNeedsGrant) {
		// The object may have been acknowledged while more was known of its images, so an operator decides.
		o.Clash = errNeedsGrant.Error()
		return o, nil
	}
	if isUnusable(err) {
		return nil, s.shelf.Delete(ctx, name)
	}
	return o, err
}

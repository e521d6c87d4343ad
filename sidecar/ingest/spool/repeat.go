package spool

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// Overwrites tells whether an original takes the place of whatever came before it under its UID. That is so only in
// the built-in archive, which is Akin's own folder, and only for a sender who may replace any kind of image.
func (s *Spool) Overwrites(o *record.Original) bool {
	archive := s.cfg.Archives[o.Archive]
	return archive != nil && archive.BuiltIn && !o.Restricted
}

// standIn returns the latest original with a UID that does not clash, or [record.ErrNotFound].
// A restricted sender's does not displace one that may be a cervigram or a marking.
func (s *Spool) standIn(ctx context.Context, archive, uid string) (*record.Original, error) {
	all, err := s.db.OriginalsWithUID(ctx, archive, uid)
	if err != nil {
		return nil, err
	}
	var chosen *record.Original
	for _, o := range all {
		protected := chosen != nil && o.Restricted && intake.MayConcernCervigram(chosen.SOPClassUID)
		if o.Clash == "" && !protected {
			chosen = o
		}
	}
	if chosen == nil {
		return nil, record.ErrNotFound
	}
	return chosen, nil
}

// dropNeedless looks at an arrival whose UID other originals have too. It drops the earlier ones if the arrival
// overwrites them, and the arrival if it is a copy of the last. Otherwise all stay, as each has been acknowledged.
func (s *Spool) dropNeedless(ctx context.Context, arrival *record.Original) error {
	all, err := s.db.OriginalsWithUID(ctx, arrival.Archive, arrival.SOPInstanceUID)
	// Names sort by arrival.
	earlier := slices.DeleteFunc(all, func(o *record.Original) bool { return o.Name >= arrival.Name })
	if err != nil || len(earlier) == 0 {
		return err
	}
	if s.Overwrites(arrival) {
		for _, o := range earlier {
			if err := s.release(ctx, o); err != nil {
				return err
			}
		}
		return nil
	}

	last := earlier[len(earlier)-1]
	isCopy, err := s.haveSameBytes(ctx, last, arrival)
	if !isCopy {
		return err
	}
	// The earlier file keeps its place in the order, and gets the event that the copy would have had.
	if err := s.db.RestartOriginal(ctx, last); err != nil {
		return err
	}
	return s.release(ctx, arrival)
}

func (s *Spool) haveSameBytes(ctx context.Context, a, b *record.Original) (bool, error) {
	if a.Size != b.Size {
		return false, nil
	}
	var files [2][]byte
	for n, o := range []*record.Original{a, b} {
		file, err := s.Read(ctx, o)
		if errors.Is(err, record.ErrNotFound) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		files[n] = file
	}
	return bytes.Equal(files[0], files[1]), nil
}

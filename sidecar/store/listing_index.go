package store

import (
	"cmp"
	"context"
	"slices"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

// ListIndex is an index in memory of the radiographs that [Store.RadiographKeys] visits. It tests a million images
// against any combination of terms in a few milliseconds, which no index of the database does.
type ListIndex interface {
	// Newest returns the n greatest IDs below before that pass a resolved filter, greatest first.
	Newest(filter record.Filter, before int64, n int) []int64
}

// listByIndex returns up to limit of the selected records, newest first. The selection must have a Before.
func (q Queries) listByIndex(
	ctx context.Context, index ListIndex, s record.Selection, limit int,
) ([]*record.Instance, error) {
	found, err := q.listIndexed(ctx, index, s, limit)
	if err != nil {
		return nil, err
	}
	if len(found) == limit {
		s.After = found[limit-1].ID
	}
	unindexed := differsFrom("signature_version", radiograph.SignatureVersion)
	others, err := q.list(ctx, s, &unindexed, limit)
	if err != nil {
		return nil, err
	}

	found = append(found, others...)
	slices.SortFunc(found, func(a, b *record.Instance) int { return cmp.Compare(b.ID, a.ID) })
	// An image that has changed meanwhile may have been found both ways.
	found = slices.CompactFunc(found, func(a, b *record.Instance) bool { return a.ID == b.ID })
	return found[:min(len(found), limit)], nil
}

// listIndexed is [Queries.listByIndex] for the images that the index has. It tests each record again, since it may
// have changed meanwhile.
func (q Queries) listIndexed(
	ctx context.Context, index ListIndex, s record.Selection, limit int,
) ([]*record.Instance, error) {
	filter, err := q.Resolve(ctx, s.Filter)
	if err != nil {
		return nil, err
	}
	var found []*record.Instance
	before := s.Before
	for len(found) < limit && before > s.After {
		wanted := limit - len(found)
		ids := index.Newest(filter, before, wanted)
		if len(ids) == 0 {
			break
		}
		passed, err := q.listAmong(ctx, s, ids)
		if err != nil {
			return nil, err
		}
		found = append(found, passed...)
		if len(ids) < wanted {
			break
		}
		before = ids[len(ids)-1]
	}
	return found, nil
}

// listAmong returns the selected records that have one of some IDs, newest first.
func (q Queries) listAmong(ctx context.Context, s record.Selection, ids []int64) ([]*record.Instance, error) {
	byID, err := q.InstancesByID(ctx, ids)
	if err != nil {
		return nil, err
	}
	var passed []*record.Instance
	for _, id := range ids {
		i := byID[id]
		if i != nil && id > s.After && s.AdmitsRecord(i) {
			passed = append(passed, i)
		}
	}
	return passed, nil
}

// suitsIndex tells whether a selection asks for no more than a filter and a range of IDs.
func suitsIndex(s record.Selection) bool {
	asksMore := s.Below != nil || s.Corrected || s.Behind || s.OutdatedRadiographs != nil
	return !asksMore && !hasNarrowTerm(s)
}

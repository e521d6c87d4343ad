package catalogue

import (
	"context"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// CheckBlocklist returns a [record.Blocked] for an instance that may not be indexed. Saving a record checks it too.
func (c *Catalogue) CheckBlocklist(ctx context.Context, archive, uid, patientKey string) error {
	return checkBlocklist(ctx, c.db.Queries, archive, uid, patientKey)
}

func checkBlocklist(ctx context.Context, q store.Queries, archive, uid, patientKey string) error {
	forgotten, err := q.Forgotten(ctx, archive, uid, patientKey)
	if err != nil {
		return err
	}
	if forgotten {
		return record.ErrForgotten
	}
	for _, entry := range []struct {
		key    record.BlocklistKey
		reason record.Blocked
	}{
		{record.RejectedInstance(archive, uid), record.ErrRejected},
		{record.RejectedInstance(archive, uid).OfPatient(patientKey), record.ErrRejected},
		{record.ExpiredInstance(archive, uid), record.ErrExpired},
		{record.ExpiredInstance(archive, uid).OfPatient(patientKey), record.ErrExpired},
	} {
		blocked, err := q.Blocked(ctx, entry.key)
		if err != nil {
			return err
		}
		if blocked {
			return entry.reason
		}
	}
	return nil
}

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
	rejection := record.RejectedInstance(archive, uid)
	expiry := record.ExpiredInstance(archive, uid)
	// Nearly every image ends after this one query.
	blocked, err := q.Blocked(ctx, rejection, rejection.OfPatient(patientKey), expiry, expiry.OfPatient(patientKey))
	if err != nil || !blocked {
		return err
	}
	rejected, err := q.Blocked(ctx, rejection, rejection.OfPatient(patientKey))
	switch {
	case err != nil:
		return err
	case rejected:
		return record.ErrRejected
	}
	return record.ErrExpired
}

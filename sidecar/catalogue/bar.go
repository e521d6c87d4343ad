package catalogue

import (
	"context"

	"example.com/akin/sidecar/store"
)

// Barred is the reason why a sound object must stay out of the catalogue.
type Barred string

func (b Barred) Error() string { return string(b) }

// The bars.
const (
	ErrForgotten = Barred("its patient has been forgotten")
	ErrRejected  = Barred("a rejection note in the archive names it")
	ErrExpired   = Barred("a rejection note says that its retention has expired, and it has not been stored since")
)

// CheckBars returns a [Barred] for an instance that may not be indexed. patient is its [store.Patient.Key].
func CheckBars(ctx context.Context, q store.Queries, archive, uid, patient string) error {
	for _, b := range []struct {
		bar    store.Bar
		reason Barred
	}{
		{store.PatientBar(patient), ErrForgotten},
		{store.InstanceBar(archive, uid), ErrRejected},
		{store.ExpiryBar(archive, uid), ErrExpired},
	} {
		if barred, err := q.Barred(ctx, b.bar); err != nil {
			return err
		} else if barred {
			return b.reason
		}
	}
	return nil
}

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
)

// CheckBars returns a [Barred] for an instance that may not be indexed. patient is its [store.Patient.Key].
func CheckBars(ctx context.Context, q store.Queries, archive, uid, patient string) error {
	for bar, reason := range map[store.Bar]Barred{store.PatientBar(patient): ErrForgotten, store.InstanceBar(archive, uid): ErrRejected} {
		if barred, err := q.Barred(ctx, bar); err != nil {
			return err
		} else if barred {
			return reason
		}
	}
	return nil
}

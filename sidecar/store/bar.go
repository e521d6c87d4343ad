package store

import (
	"context"
	"crypto/sha256"
	"fmt"
)

// Bar keeps something out of the catalogue for good. It is a hash, so that it does not itself name a patient.
type Bar string

// PatientBar is the bar of a patient, given by [Patient.Key].
func PatientBar(patient string) Bar { return newBar("patient " + patient) }

// InstanceBar is the bar of one instance in one archive.
func InstanceBar(archive, uid string) Bar { return newBar("instance " + archive + " " + uid) }

func newBar(subject string) Bar { return Bar(fmt.Sprintf("%x", sha256.Sum256([]byte(subject)))) }

// AddBar puts a bar in force.
func (s *Store) AddBar(ctx context.Context, bar Bar) error {
	return s.exec(ctx, `INSERT INTO bars VALUES ($1) ON CONFLICT DO NOTHING`, bar)
}

// Barred tells whether a bar is in force.
func (q Queries) Barred(ctx context.Context, bar Bar) (bool, error) {
	return scalar[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM bars WHERE hash = $1)`, bar)
}

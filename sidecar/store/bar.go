package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"
)

// Bar keeps something out of the catalogue. It is a hash, so that it does not itself name a patient.
type Bar string

// PatientBar is the bar of a patient, given by [Patient.Key].
func PatientBar(patient string) Bar { return newBar("patient " + patient) }

// InstanceBar is the bar of one instance in one archive.
func InstanceBar(archive, uid string) Bar { return newBar("instance " + archive + " " + uid) }

// ExpiryBar is the bar of an instance whose retention has expired in one archive. Unlike the others, it can be lifted.
func ExpiryBar(archive, uid string) Bar { return newBar("expiry " + archive + " " + uid) }

// Pseudonym is what the audit log has in place of the ID of a patient with this bar.
func (b Bar) Pseudonym() string { return "forgotten-" + string(b[:12]) }

func newBar(subject string) Bar { return Bar(fmt.Sprintf("%x", sha256.Sum256([]byte(subject)))) }

// AddBar puts a bar in force for good.
func (s *Store) AddBar(ctx context.Context, bar Bar) error {
	return s.exec(ctx, `INSERT INTO bars (hash) VALUES ($1) ON CONFLICT DO NOTHING`, bar)
}

// AddBarSince puts a bar in force until something later than a time lifts it.
func (s *Store) AddBarSince(ctx context.Context, bar Bar, since time.Time) error {
	return s.exec(ctx, `INSERT INTO bars VALUES ($1, $2) ON CONFLICT (hash) DO UPDATE SET since = $2 WHERE bars.since < $2`, bar, since.UnixNano())
}

// LiftBar ends a bar of [Store.AddBarSince], if it began before a time.
func (s *Store) LiftBar(ctx context.Context, bar Bar, at time.Time) error {
	return s.exec(ctx, `DELETE FROM bars WHERE hash = $1 AND since < $2`, bar, at.UnixNano())
}

// Barred tells whether a bar is in force.
func (q Queries) Barred(ctx context.Context, bar Bar) (bool, error) {
	return scalar[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM bars WHERE hash = $1)`, bar)
}

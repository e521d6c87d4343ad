package store

import (
	"context"
	"crypto/rand"
	"strings"
	"testing"
	"time"

	"example.com/akin/sidecar/record"
)

// checkAuditTargetsAfterErasure expects a target to stay that only has the same text as the forgotten patient's ID.
func checkAuditTargetsAfterErasure(t *testing.T, s *Store) {
	must(t, s.SaveAudit(t.Context(), []*record.AuditEntry{
		{At: time.Now(), Operation: "hl7-message", Target: "4711"},
		{At: time.Now(), Operation: "read-audit-log", Target: "4711"},
	}))
	update(t, s, func(ctx context.Context, tx *Tx) {
		must(t, tx.EraseTraces(ctx, record.Patient{Issuer: "main", ID: "4711"}, `main\4711`, nil, "pseudonym"))
	})

	entries, err := s.Audit(t.Context(), record.AuditSelection{}, 2)
	must(t, err)
	expect(t, entries[0].Target, "pseudonym")
	expect(t, entries[1].Target, "4711")
}

// checkAuditTakesOverlongText saves text that PostgreSQL can neither index nor compress.
func checkAuditTakesOverlongText(t *testing.T, s *Store) {
	var overlong string
	for range 500 {
		overlong += rand.Text()
	}
	entry := &record.AuditEntry{At: time.Now(), Caller: overlong, Images: []record.AuditImage{{PatientID: overlong}}}
	must(t, s.SaveAudit(t.Context(), []*record.AuditEntry{entry}))

	start := overlong[:maxIndexedLength]
	expect(t, count(s.Audit(t.Context(), record.AuditSelection{Caller: start, PatientID: start}, 5)), 1)
}

// checkAuditForgetsAnOverlongID erases a patient of whose ID the audit log has only the start.
func checkAuditForgetsAnOverlongID(t *testing.T, s *Store) {
	ctx := t.Context()
	patient := record.Patient{Issuer: "main", ID: strings.Repeat("7", maxIndexedLength+1)}
	entry := &record.AuditEntry{At: time.Now(), Images: []record.AuditImage{{Issuer: "main", PatientID: patient.ID}}}
	must(t, s.SaveAudit(ctx, []*record.AuditEntry{entry}))
	expect(t, got(s.AuditedIssuersOf(ctx, patient.ID)), []string{"main"})
	expect(t, count(s.Audit(ctx, record.AuditSelection{PatientID: patient.ID}, 5)), 1)

	update(t, s, func(ctx context.Context, tx *Tx) {
		must(t, tx.EraseTraces(ctx, patient, patient.Key(""), nil, "pseudonym of the overlong"))
	})
	expect(t, count(s.Audit(ctx, record.AuditSelection{PatientID: "pseudonym of the overlong"}, 5)), 1)
}

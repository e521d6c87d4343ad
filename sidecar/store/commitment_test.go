package store

import (
	"testing"
	"time"

	"example.com/akin/sidecar/record"
)

func addCommitments(t *testing.T, s *Store, o *record.Original) {
	must(t, s.MarkAsked(t.Context(), "7.1", []*record.Original{o, {Name: "main/released.dcm"}}))
	must(t, s.AddOwedCommitment(t.Context(), &record.OwedCommitment{
		Caller:         "CR1",
		Archive:        "main",
		TransactionUID: "7.2",
		RelayUID:       "7.3",
		Stage:          record.CommitmentRelayed,
		Items:          []record.CommitmentItem{{SOPInstanceUID: "5"}},
		Received:       time.Now(),
	}))
}

// checkCommitments leaves the original as it was, but for its reason of failure.
func checkCommitments(t *testing.T, s *Store) {
	ctx := t.Context()
	asked, err := s.OriginalsAskedIn(ctx, "7.1")
	must(t, err)
	expect(t, len(asked), 1)
	o := asked[0]
	longAgo := time.Now().Add(-time.Hour)
	expect(t, count(s.UncommittedOriginals(ctx, "main", soon(), 5)), 1)
	expect(t, count(s.UncommittedOriginals(ctx, "main", longAgo, 5)), 0)
	must(t, s.SetFailureReason(ctx, o, 0x0112))
	expect(t, count(s.UncommittedOriginals(ctx, "main", longAgo, 5)), 1)

	// A report does not wait for an original that the archive holds.
	o.Held = true
	must(t, s.PostponeOriginal(ctx, o))
	expect(t, count(s.OriginalsDueForCommitment(ctx, "main")), 1)
	expect(t, count(s.DueReports(ctx, "main", soon())), 2)
	expect(t, got(s.CountNotHeld(ctx, "main", soon())), 0)
	o.Held = false
	must(t, s.PostponeOriginal(ctx, o))

	owed, err := s.RelayedCommitment(ctx, "7.3")
	must(t, err)
	owed.Stage = record.CommitmentDecided
	must(t, s.SaveOwedCommitment(ctx, owed, record.CommitmentChecking))
	expect(t, got(s.DecidedCommitment(ctx, "CR1", "7.2")), record.ErrNotFound.Error())
	must(t, s.SaveOwedCommitment(ctx, owed, record.CommitmentRelayed))
	expect(t, count(s.DueCommitments(ctx, "main", soon())), 1)
	must(t, s.RemoveOwedCommitment(ctx, "CR1", "7.2"))
	expect(t, got(s.CountOwedCommitments(ctx, "CR1")), 0)

	// The one entry of the audit log is of a change that has not ended.
	expect(t, count(s.AuditToSend(ctx, 0, nil, 5)), 1)
	expect(t, count(s.AuditToSend(ctx, 1, []int64{1}, 5)), 0)
	backlog, err := s.AuditAfter(ctx, 0)
	expect(t, got(backlog.Entries, err), 1)
}

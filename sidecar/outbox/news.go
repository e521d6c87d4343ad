package outbox

import (
	"context"
	"errors"
	"slices"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// This file takes in news of what an archive holds. The caller must then have the image's reports considered again.

// ReportFound records that the archive holds a report of Akin's.
func (o *Outbox) ReportFound(ctx context.Context, tx *store.Tx, found *record.FoundReport) error {
	entry := found.Report
	entry.State = record.Sent
	return tx.SaveReport(ctx, &entry, found.Object)
}

const lostCause = "the archive no longer holds it; retry it to send it again"

// ReportLost records that the archive no longer holds a report that was sent.
//
// Someone may have deleted it on purpose, so it is listed as failed and not sent again unasked. The exception is one
// that supersedes another, which would otherwise seem to be in force.
func (o *Outbox) ReportLost(ctx context.Context, tx *store.Tx, lost *record.Report, i *record.Instance) error {
	reports, err := tx.ReportsAbout(ctx, lost.Archive, lost.ImageUID)
	if err != nil {
		return err
	}
	c := findChain(chainsOf(reports), keyOf(lost))
	isLost := func(r *record.Report) bool { return r.ID == lost.ID && isSent(r) }
	wasSuperseded := func(r *record.Report) bool { return isSent(r) && slices.Contains(lost.Predecessors, r.SOPInstanceUID) }
	if !slices.ContainsFunc(c.reports, isLost) {
		return nil
	}

	inForce := lost.HasBytes && slices.ContainsFunc(c.current(), isLost)
	switch {
	case inForce && slices.ContainsFunc(c.reports, wasSuperseded):
		tx.AfterCommit(o.Wake)
		return tx.SetReportState(ctx, lost.ID, record.Pending, "")
	case inForce && i != nil && lost.IsFor(i) && !isWithdrawal(lost):
		return tx.SetReportState(ctx, lost.ID, record.Failed, lostCause)
	}
	return tx.SetReportState(ctx, lost.ID, record.Withdrawn, "")
}

// DropIfUnfounded withdraws a pending report that would bring a patient back whom the archive no longer has.
// A report needs its image there. A withdrawal needs a report to take back.
func (o *Outbox) DropIfUnfounded(ctx context.Context, r *record.Report) error {
	return o.db.Update(ctx, func(tx *store.Tx) error {
		reports, err := tx.ReportsAbout(ctx, r.Archive, r.ImageUID)
		if err != nil {
			return err
		}
		var founded bool
		if isWithdrawal(r) {
			founded = slices.ContainsFunc(findChain(chainsOf(reports), keyOf(r)).reports, func(other *record.Report) bool {
				return isSent(other) && slices.Contains(r.Predecessors, other.SOPInstanceUID)
			})
		} else {
			i, err := tx.Instance(ctx, r.Archive, r.ImageUID)
			if err != nil && !errors.Is(err, record.ErrNotFound) {
				return err
			}
			founded = err == nil && r.IsFor(i)
		}
		stillPending := func(other *record.Report) bool { return other.ID == r.ID && other.State == record.Pending }
		if founded || !slices.ContainsFunc(reports, stillPending) {
			return nil
		}
		return tx.SetReportState(ctx, r.ID, record.Withdrawn, "")
	})
}

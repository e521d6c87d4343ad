package store

import (
	"context"
	"slices"
	"testing"

	"example.com/akin/sidecar/record"
)

// addReports saves a report on each topic about an image. In an empty store, their IDs count from 1.
func addReports(t *testing.T, s *Store, imageUID string, topics ...string) {
	update(t, s, func(ctx context.Context, tx *Tx) {
		for _, topic := range topics {
			report := &record.Report{Archive: "main", ImageUID: imageUID, Topic: topic, State: record.Pending}
			report.SOPInstanceUID = imageUID + topic
			must(t, tx.SaveReport(ctx, report, []byte{1}))
		}
	})
}

func latestReport(t *testing.T, q Queries, imageUID, topic string) *record.Report {
	t.Helper()
	reports, err := q.ReportsAbout(t.Context(), "main", imageUID)
	must(t, err)
	return reports[slices.IndexFunc(reports, func(r *record.Report) bool { return r.Topic == topic })]
}

func markSent(ctx context.Context, s *Store, id int64) error {
	return s.Update(ctx, func(tx *Tx) error { return tx.SetReportState(ctx, id, record.Sent, "") })
}

func TestStandingDeletedOutlastsAChangeUntilTheReportIsConfirmed(t *testing.T) {
	inBothDatabases(t, func(t *testing.T, s *Store) {
		addReports(t, s, "1", "tag", "marking")
		addReports(t, s, "2", "tag")
		update(t, s, func(ctx context.Context, tx *Tx) {
			standing := func(topic string) record.Standing { return latestReport(t, tx.Queries, "1", topic).Standing }
			expect(t, standing("tag"), record.ImageUnchanged)

			must(t, tx.SetStanding(ctx, "main", "1", record.ImageChanged))
			expect(t, standing("tag"), record.ImageChanged)

			must(t, tx.SetStanding(ctx, "main", "1", record.ImageDeleted))
			must(t, tx.SetStanding(ctx, "main", "1", record.ImageChanged))
			expect(t, standing("tag"), record.ImageDeleted)

			must(t, tx.ConfirmReport(ctx, 1, ""))
			expect(t, standing("tag"), record.ImageUnchanged)
			expect(t, standing("marking"), record.ImageDeleted)
		})
		expect(t, latestReport(t, s.Queries, "2", "tag").Standing, record.ImageUnchanged)
	})
}

func TestWithdrawingSparesSentReports(t *testing.T) {
	inBothDatabases(t, func(t *testing.T, s *Store) {
		addReports(t, s, "1", "sent", "tag", "marking")
		must(t, markSent(t.Context(), s, 1))
		update(t, s, func(ctx context.Context, tx *Tx) {
			state := func(topic string) record.DeliveryState { return latestReport(t, tx.Queries, "1", topic).State }

			must(t, tx.WithdrawReports(ctx, "main", "1"))
			expect(t, state("marking"), record.Withdrawn)
			expect(t, state("sent"), record.Sent)
		})
	})
}

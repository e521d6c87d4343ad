package ingest_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/phantom"
	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

func TestADismissedFailureStaysSkippedUntilItFailsInAnotherWayOrIsRetried(t *testing.T) {
	s := sitetest.New(t)
	broken := sitetest.Image{UID: "2.1"}.Radiograph()
	broken.Set(tag.PixelData, make([]byte, 16))
	s.Archived(broken)
	s.Reconcile()
	dismiss := func() {
		t.Helper()
		dismissed, err := s.Ingest.Dismiss(t.Context(), nil, "2.1")
		if dismissed != 1 || err != nil {
			t.Fatalf("%d were dismissed, %v", dismissed, err)
		}
	}
	retry := func(subject string) {
		_, err := s.Lane.Retry(t.Context(), subject)
		s.Must(err)
	}

	dismiss()
	s.Reconcile()
	retry("")
	expectCounts(s, ingest.Counts{Skipped: 1})
	reasons, err := s.Ingest.SkipReasons(t.Context(), nil, 10)
	s.Must(err)
	if len(reasons) != 1 || *reasons[0] != (record.ReasonCount{Reason: record.DismissedReason, Count: 1}) {
		t.Errorf("the reasons are %v", reasons)
	}

	retry("2.1")
	expectCounts(s, ingest.Counts{DeadLetters: 1})

	dismiss()
	broken.Set(tag.Rows, 0)
	s.Archived(broken)
	s.Reconcile()
	expectCounts(s, ingest.Counts{DeadLetters: 1})
}

func TestAFailureKeepsNoDetailsOfAPatientWhoHasJustBeenForgotten(t *testing.T) {
	s := sitetest.New(t)
	details := &record.ObjectDetails{Patient: record.Patient{Issuer: "main", ID: "P"}}
	hash := s.Store.BlocklistHash(record.ForgottenPatient(details.PatientKey()))
	s.Must(s.Store.BlockHashes(t.Context(), []string{hash}))

	failure := record.Refusal{Archive: sitetest.ArchiveName, Subject: "2.1", Outcome: record.DeadLetter, Details: details}
	s.Must(s.Store.SaveRefusal(t.Context(), failure))
	saved, err := s.Ingest.Refusals(t.Context(), record.RefusalSelection{}, 1)
	s.Must(err)
	if saved[0].Details != nil {
		t.Errorf("it has %+v", saved[0].Details)
	}
}

func TestAReportThatWaitsSaysWhyAndUntilWhen(t *testing.T) {
	s := sitetest.New(t)
	image := s.Add(sitetest.Image{UID: "2.1"}.Radiograph())
	s.Changed(s.Radiographs.Correct(t.Context(), image, phantom.Kinds[0].Code, record.Editor{Name: "Ann"}))
	expectReason := func(want string) (nextAttempt time.Time) {
		t.Helper()
		wait, err := s.Outbox.WhyWaiting(t.Context(), s.DueReports()[0], s.Lane.Link)
		s.Must(err)
		got := ""
		if wait != nil {
			got = wait.Reason
			nextAttempt = wait.NextAttempt
		}
		if got != want {
			t.Errorf("it waits for %q, want %q", got, want)
		}
		return nextAttempt
	}
	expectReason("")

	later := time.Now().Add(time.Minute).Truncate(time.Second)
	s.Must(s.Store.MarkRefused(t.Context(), s.DueReports()[0].ID, record.Pending, "status A700", later))
	if nextAttempt := expectReason("refused"); !nextAttempt.Equal(later) {
		t.Errorf("the next attempt is at %v, want %v", nextAttempt, later)
	}

	s.Lane.Link.Monitor.Record("connection", errors.New("connection refused"))
	expectReason("archive_down")

	// In a cluster, what counts is the word of the node that sends the reports.
	var leadersFaults map[string]string
	s.Lane.Link.LeadersFaults = func(context.Context) (map[string]string, error) { return leadersFaults, nil }
	expectReason("refused")
	s.Lane.Link.Monitor.Reset()
	leadersFaults = map[string]string{"connection": "connection refused"}
	expectReason("archive_down")

	s.Lane.Link.Config.WriteReports = false
	expectReason("reports_off")
}

package api

import (
	"context"
	"net/http"
	"slices"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/record"
)

func (s *server) failureRoutes() {
	handle(s, (*call).listFailures, operation{
		id:      "list-failures",
		route:   "GET " + Prefix + "/failures",
		summary: "List what could not be indexed, reported or delivered, with the cause",
		role:    access.Admin,
	})
	handle(s, (*call).retryFailures, operation{
		id:      "retry-failures",
		route:   "POST " + Prefix + "/failures/retry",
		summary: "Try the failures again",
		role:    access.Admin,
	})
	handle(s, (*call).dismissFailure, operation{
		id:      "dismiss-failure",
		route:   "POST " + Prefix + "/failures/dismiss",
		summary: "Count something that could not be indexed, such as a stray file, as skipped",
		role:    access.Admin,
	})
	handle(s, (*call).listSkipReasons, operation{
		id:      "list-skip-reasons",
		route:   "GET " + Prefix + "/failures/skip-reasons",
		summary: "Count the skipped objects by reason",
		role:    access.Admin,
	})
	handle(s, (*call).discardFailures, operation{
		id:      "discard-clashes",
		route:   "POST " + Prefix + "/failures/discard",
		summary: "Delete the pushed objects that clash under one UID, or give up a destination's failed deliveries",
		role:    access.Admin,
	})
}

// Failures are listed newest first.
type Failures struct {
	Failures []Failure `json:"failures"`
}

// Failure is something that was not indexed, a pushed object that clashes, or something that was refused.
type Failure struct {
	Archive string    `json:"archive"`
	Subject string    `json:"subject" doc:"A SOP Instance UID, or the event or file"`
	Stage   string    `json:"stage" enum:"index,report,push,deliver"`
	Cause   string    `json:"cause"`
	At      time.Time `json:"at"`

	Destination string `json:"destination,omitempty" doc:"For the stage deliver, such as webhook/engine"`

	Object     *FailedObject `json:"object,omitempty" doc:"Absent if nothing more is known, or the caller may not see it"`
	CanRetry   bool          `json:"can_retry" doc:"The caller can retry it by its subject"`
	CanDismiss bool          `json:"can_dismiss" doc:"The caller can dismiss it"`

	// kind is that of the image, if it is known. It decides who may read the audit log's entry.
	kind record.Kind
	// imageUID names the image that it is about, which the catalogue may have.
	imageUID string
	// details are what is known of the object without the catalogue. They may be nil.
	details *record.ObjectDetails
}

type failuresInput struct {
	Archive string `query:"archive"`
	Skipped bool   `query:"skipped" doc:"List instead the sound objects that are not for Akin, and the dismissed ones"`
	Reason  string `query:"reason" doc:"List only the objects that were skipped for this reason"`
	Limit   int    `query:"limit" minimum:"1" maximum:"10000" default:"100"`
}

func (c *call) listFailures(ctx context.Context, in *failuresInput) (*Failures, error) {
	archives := c.visibleIn(in.Archive).Archives
	var failures []Failure
	var err error
	if in.Skipped || in.Reason != "" {
		skipped := record.RefusalSelection{Archives: archives, Outcomes: record.SkippedOutcomes, Reason: in.Reason}
		failures, err = c.notIndexed(ctx, skipped, in.Limit)
	} else {
		failures, err = c.allFailures(ctx, in.Archive, in.Limit)
	}
	if err != nil {
		return nil, err
	}

	slices.SortStableFunc(failures, func(a, b Failure) int { return b.At.Compare(a.At) })
	failures = failures[:min(len(failures), in.Limit)]
	out := &Failures{Failures: []Failure{}}
	for _, failure := range failures {
		if err := c.completeFailure(ctx, &failure); err != nil {
			return nil, err
		}
		out.Failures = append(out.Failures, failure)
	}
	return out, nil
}

// allFailures returns the failed pushes, and up to limit each of the failed reports, deliveries and dead letters.
func (c *call) allFailures(ctx context.Context, archive string, limit int) ([]Failure, error) {
	archives := c.visibleIn(archive).Archives
	reports, err := c.reportsWithin(c.Rights).Failed(ctx, archives, limit)
	if err != nil {
		return nil, err
	}
	failures, err := c.failedDeliveries(ctx, archive, limit)
	if err != nil {
		return nil, err
	}
	for _, failed := range reports {
		failures = append(failures, Failure{
			Archive:  failed.Archive,
			Subject:  failed.SOPInstanceUID,
			Stage:    "report",
			Cause:    failed.Error,
			At:       failed.Created,
			CanRetry: true,
			imageUID: failed.ImageUID,
			details:  &record.ObjectDetails{Instance: failed.Instance, Patient: record.PatientOfKey(failed.Patient)},
		})
	}
	pushes, err := c.failedPushesWithin(ctx, c.Rights, archives)
	if err != nil {
		return nil, err
	}
	for _, push := range pushes {
		failures = append(failures, Failure{
			Archive:  push.Archive,
			Subject:  push.SOPInstanceUID,
			Stage:    "push",
			Cause:    c.Ingest.DescribeFailedPush(push),
			At:       push.Received,
			CanRetry: true,
			details:  &record.ObjectDetails{Instance: push.Instance, Patient: record.PatientOfKey(push.Patient)},
		})
	}
	failed := record.RefusalSelection{Archives: archives, Outcomes: []record.Outcome{record.DeadLetter, record.Damaged}}
	deadLetters, err := c.notIndexed(ctx, failed, limit)
	return append(failures, deadLetters...), err
}

// notIndexed returns up to limit of the selected objects that were not indexed.
func (c *call) notIndexed(ctx context.Context, selection record.RefusalSelection, limit int) ([]Failure, error) {
	refusals, err := c.Ingest.Refusals(ctx, selection, limit)
	if err != nil {
		return nil, err
	}
	var failures []Failure
	for _, refusal := range refusals {
		isSound := refusal.Outcome == record.Screened || refusal.Outcome == record.Skipped
		failures = append(failures, Failure{
			Archive:    refusal.Archive,
			Subject:    refusal.Subject,
			Stage:      "index",
			Cause:      refusal.Cause,
			At:         refusal.At,
			CanRetry:   !isSound && ingest.CanRetry(refusal),
			CanDismiss: refusal.Outcome == record.DeadLetter,
			imageUID:   imageOfRefusal(refusal),
			details:    detailsOfRefusal(refusal),
		})
	}
	return failures, nil
}

// SkipReasons are listed with the commonest first.
type SkipReasons struct {
	Reasons []SkipReason `json:"reasons" doc:"At most 100"`
}

// SkipReason is the number of objects that were skipped for one reason.
type SkipReason struct {
	Reason string `json:"reason"`
	Count  int    `json:"count" doc:"A series or a study that was not listed further counts as one"`
}

const maxSkipReasons = 100

type skipReasonsInput struct {
	Archive string `query:"archive"`
}

func (c *call) listSkipReasons(ctx context.Context, in *skipReasonsInput) (*SkipReasons, error) {
	counts, err := c.Ingest.SkipReasons(ctx, c.visibleIn(in.Archive).Archives, maxSkipReasons)
	out := &SkipReasons{Reasons: []SkipReason{}}
	for _, count := range counts {
		out.Reasons = append(out.Reasons, SkipReason(*count))
	}
	return out, err
}

type dismissInput struct {
	Archive string `query:"archive"`
	Subject string `query:"subject" required:"true" minLength:"1" doc:"As the list of failures has it"`
}

func (c *call) dismissFailure(ctx context.Context, in *dismissInput) (Count, error) {
	if c.isHiddenFile(in.Subject) {
		return Count{}, missingGrant(access.Names)
	}
	dismissed, err := c.Ingest.Dismiss(ctx, c.visibleIn(in.Archive).Archives, in.Subject)
	if err == nil && dismissed == 0 {
		return Count{}, problemf(http.StatusNotFound, "nothing with this subject has failed to be indexed")
	}
	if err == nil && !isFile(in.Subject) {
		c.auditImage(record.AuditImage{Archive: in.Archive, SOPInstanceUID: in.Subject})
	}
	return Count{Count: dismissed}, err
}

type retryInput struct {
	Archive string `query:"archive"`
	Subject string `query:"subject" doc:"Only this one, even if it has been dismissed"`

	Destination string `query:"destination" doc:"Only the deliveries to this destination"`
}

// retryFailures goes on to the other archives if one fails, and then returns the first error.
func (c *call) retryFailures(ctx context.Context, in *retryInput) (Count, error) {
	if c.isHiddenFile(in.Subject) {
		return Count{}, missingGrant(access.Names)
	}
	deliveries := c.selectDeliveries(in.Archive, in.Destination, in.Subject)
	if in.Destination != "" {
		retried, err := c.Outbox.RetryDeliveries(ctx, deliveries)
		return Count{Count: retried}, err
	}

	lanes, err := c.findLanes(in.Archive)
	if err != nil {
		return Count{}, err
	}
	var total Count
	var firstErr error
	total.Count, firstErr = c.Outbox.RetryDeliveries(ctx, deliveries)
	for _, lane := range lanes {
		retried, err := c.retryInArchive(ctx, lane, in.Subject)
		total.Count += retried
		if firstErr == nil {
			firstErr = err
		}
	}
	return total, firstErr
}

func (c *call) retryInArchive(ctx context.Context, lane *ingest.Lane, subject string) (int, error) {
	deadLetters, err := lane.Retry(ctx, subject)
	if err != nil {
		return deadLetters, err
	}
	archive := lane.Link.Config.Name
	reports, err := c.reportsWithin(c.Rights).Retry(ctx, archive, subject)
	if err != nil {
		return deadLetters + reports, err
	}
	pushes, err := c.retryPushes(ctx, archive, subject)
	return deadLetters + reports + pushes, err
}

type discardInput struct {
	Archive     string `query:"archive"`
	Subject     string `query:"subject" doc:"The SOP Instance UID. It may be left out only with destination."`
	Destination string `query:"destination" doc:"Gives up the failed deliveries to this destination, and deletes no clash"`
}

func (c *call) discardFailures(ctx context.Context, in *discardInput) (Count, error) {
	switch {
	case in.Destination != "":
		return c.discardDeliveries(ctx, in)
	case in.Subject == "":
		return Count{}, problemf(http.StatusBadRequest, "name the UID of a pushed object, or a destination")
	}
	return c.discardClashes(ctx, in)
}

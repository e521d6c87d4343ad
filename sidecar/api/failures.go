package api

import (
	"context"
	"net/http"
	"slices"
	"strings"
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

// Failure is something that was not indexed, a report or a delivery that was refused, or a pushed object that clashes.
type Failure struct {
	Archive string    `json:"archive"`
	Subject string    `json:"subject" doc:"A SOP Instance UID, or the event or file"`
	Stage   string    `json:"stage" enum:"index,report,push,deliver"`
	Cause   string    `json:"cause"`
	At      time.Time `json:"at"`

	Destination string `json:"destination,omitempty" doc:"For the stage deliver, such as webhook/engine"`
	// kind is that of the image, if it is known. It decides who may read the audit log's entry.
	kind record.Kind
}

type failuresInput struct {
	Archive string `query:"archive"`
	Skipped bool   `query:"skipped" doc:"List instead the sound objects that are not for Akin"`
	Limit   int    `query:"limit" minimum:"1" maximum:"10000" default:"100"`
}

func (c *call) listFailures(ctx context.Context, in *failuresInput) (*Failures, error) {
	archives := c.visibleIn(in.Archive).Archives
	var failures []Failure
	var err error
	if in.Skipped {
		failures, err = c.notIndexed(ctx, archives, in.Limit, record.Screened, record.Skipped)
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
		out.Failures = append(out.Failures, c.presentFailure(failure))
	}
	return out, nil
}

// allFailures returns the clashes, and up to limit each of the failed reports, deliveries and dead letters.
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
			Archive: failed.Archive,
			Subject: failed.SOPInstanceUID,
			Stage:   "report",
			Cause:   failed.Error,
			At:      failed.Created,
		})
	}
	clashes, err := c.clashesWithin(ctx, c.Rights, archives)
	if err != nil {
		return nil, err
	}
	for _, clash := range clashes {
		failures = append(failures, Failure{
			Archive: clash.Archive,
			Subject: clash.SOPInstanceUID,
			Stage:   "push",
			Cause:   c.Ingest.DescribeClash(clash),
			At:      clash.Received,
		})
	}
	deadLetters, err := c.notIndexed(ctx, archives, limit, record.DeadLetter, record.Damaged)
	return append(failures, deadLetters...), err
}

// notIndexed returns up to limit of the objects that were not indexed, and have one of some outcomes.
func (c *call) notIndexed(
	ctx context.Context, archives []string, limit int, outcomes ...record.Outcome,
) ([]Failure, error) {
	refusals, err := c.Ingest.Refusals(ctx, record.RefusalSelection{Archives: archives, Outcomes: outcomes}, limit)
	if err != nil {
		return nil, err
	}
	var failures []Failure
	for _, refusal := range refusals {
		failures = append(failures, Failure{
			Archive: refusal.Archive,
			Subject: refusal.Subject,
			Stage:   "index",
			Cause:   refusal.Cause,
			At:      refusal.At,
		})
	}
	return failures, nil
}

// presentFailure returns a failure as the caller may see it, and tells the audit log of its instance.
func (c *call) presentFailure(failure Failure) Failure {
	isFile := strings.HasPrefix(failure.Subject, ingest.FilePrefix)
	switch {
	case !isFile:
		c.auditImage(record.AuditImage{Archive: failure.Archive, Kind: failure.kind, SOPInstanceUID: failure.Subject})
	case !c.Has(access.Names):
		// The name of a file often has the patient's in it.
		failure.Subject = "file"
		failure.Cause = "its name and the cause need the grant names"
	}
	return failure
}

type retryInput struct {
	Archive string `query:"archive"`
	Subject string `query:"subject" doc:"Only this one"`

	Destination string `query:"destination" doc:"Only the deliveries to this destination"`
}

// retryFailures goes on to the other archives if one fails, and then returns the first error.
func (c *call) retryFailures(ctx context.Context, in *retryInput) (Count, error) {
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
	clashes, err := c.retryClashes(ctx, archive, subject)
	return deadLetters + reports + clashes, err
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

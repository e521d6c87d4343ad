package api

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/search"
	"example.com/akin/sidecar/store"
)

func (s *server) failureRoutes() {
	handle(s, operation{id: "list-failures", route: "GET " + Prefix + "/failures", role: access.Admin,
		summary: "List what could not be indexed or reported, with the cause"}, (*call).listFailures)
	handle(s, operation{id: "retry-failures", route: "POST " + Prefix + "/failures/retry", role: access.Admin,
		summary: "Try the failures again"}, (*call).retryFailures)
}

// Failures are listed newest first.
type Failures struct {
	Failures []Failure `json:"failures"`
}

// Failure is something that was not indexed, or a report that was refused.
type Failure struct {
	Archive string    `json:"archive"`
	Subject string    `json:"subject" doc:"A SOP Instance UID, or the event or file"`
	Stage   string    `json:"stage" enum:"index,report"`
	Cause   string    `json:"cause"`
	At      time.Time `json:"at"`
}

type failuresInput struct {
	Archive string `query:"archive"`
	Skipped bool   `query:"skipped" doc:"List instead the sound objects that are not for Akin"`
	Limit   int    `query:"limit" minimum:"1" maximum:"10000" default:"100"`
}

func (c *call) listFailures(ctx context.Context, in *failuresInput) (*Failures, error) {
	db, archives := c.Catalogue.Store, c.Narrow(search.Filter{Archives: only(in.Archive)}).Archives
	outcomes := []store.Outcome{store.Screened, store.Skipped}
	failures := []Failure{}
	if !in.Skipped {
		outcomes = []store.Outcome{store.Broken}
		reports, err := db.FailedReports(ctx, archives, in.Limit)
		if err != nil {
			return nil, err
		}
		for _, r := range reports {
			failures = append(failures, Failure{r.Archive, r.SOPInstanceUID, "report", r.Error, r.Created})
		}
	}
	refusals, err := db.Refusals(ctx, store.RefusalSelection{Archives: archives, Outcomes: outcomes}, in.Limit)
	for _, r := range refusals {
		failures = append(failures, Failure{r.Archive, r.Subject, "index", r.Cause, r.At})
	}
	slices.SortStableFunc(failures, func(a, b Failure) int { return b.At.Compare(a.At) })
	return &Failures{c.showFailures(failures[:min(len(failures), in.Limit)])}, err
}

type retryInput struct {
	Archive string `query:"archive"`
	Subject string `query:"subject" doc:"Only this one"`
}

func (c *call) retryFailures(ctx context.Context, in *retryInput) (total Count, err error) {
	lanes, err := c.lanes(in.Archive)
	for _, lane := range lanes {
		n, failed := lane.Retry(ctx, in.Subject)
		total.Count, err = total.Count+n, cmp.Or(err, failed)
	}
	return total, err
}

package api

import (
	"context"
	"time"

	"example.com/akin/sidecar/access"
)

func (s *server) reconciliationRoutes() {
	handle(s, (*call).reconcile, operation{
		id:      "reconcile",
		route:   "POST " + archivePath + "/reconciliation",
		summary: "Find now what the archive's events have missed",
		role:    access.Admin,
	})
}

// Reconciliation is what a comparison with an archive found that its events had missed.
type Reconciliation struct {
	At        time.Time `json:"at"`
	Checked   int       `json:"checked" doc:"The images and markings that the archive was asked about"`
	Removed   int       `json:"removed"`
	Refetched int       `json:"refetched" doc:"Those whose study now has another patient ID or name"`
	Found     int64     `json:"found" doc:"The objects that were new to Akin"`
}

type reconcileInput struct {
	NamedArchive
	TrustDeletions bool `query:"trust_deletions" doc:"Believe the archive even if it denies holding most of the images"`
}

func (c *call) reconcile(ctx context.Context, in *reconcileInput) (Reconciliation, error) {
	lane, err := c.findLane(in.NamedArchive)
	if err != nil {
		return Reconciliation{}, err
	}
	result, err := lane.Reconciler.Reconcile(ctx, in.TrustDeletions)
	return Reconciliation(result), err
}

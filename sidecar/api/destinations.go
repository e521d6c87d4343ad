package api

import (
	"context"
	"net/http"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
)

// DestinationStatus is the state of the deliveries for the stream of results, a webhook, a route or syslog.
type DestinationStatus struct {
	Name       string  `json:"name" doc:"The sort and the configured name, such as webhook/engine"`
	Pending    int     `json:"pending"`
	OldestWait float64 `json:"oldest_wait_seconds"`
	Sent       int     `json:"sent"`
	Failed     int     `json:"failed" doc:"Refused for good, and listed among the failures"`
	Expired    int     `json:"expired" doc:"Dropped unsent after undelivered_days"`
	Fault      string  `json:"fault,omitempty" doc:"Why some or all of the pending deliveries do not get through"`
}

// deliveriesWithin selects the deliveries that some rights let one see in an archive, or in any archive for "".
func deliveriesWithin(rights access.Rights, archive string) record.DeliverySelection {
	visible := rights.Narrow(record.Filter{Archives: onlyOrAll(archive)})
	return record.DeliverySelection{Archives: visible.Archives, Kinds: visible.Kinds}
}

// destinationsWithin returns the destinations to an administrator. One who is confined to some archives learns only of
// those that have had deliveries from there.
func (s *server) destinationsWithin(ctx context.Context, rights access.Rights) ([]DestinationStatus, error) {
	if rights.Role < access.Admin {
		return nil, nil
	}
	queues, err := s.Outbox.Queues(ctx, deliveriesWithin(rights, ""))
	if err != nil {
		return nil, err
	}
	var destinations []DestinationStatus
	for _, queue := range queues {
		isUnused := queue.Pending+queue.Sent+queue.Failed+queue.Expired == 0
		if rights.Archives == nil || !isUnused {
			destinations = append(destinations, presentQueue(queue))
		}
	}
	if rights.Archives != nil {
		return destinations, nil
	}
	return s.withSyslog(ctx, destinations)
}

// withSyslog adds the receiver of the audit log to some destinations, if one is configured.
func (s *server) withSyslog(ctx context.Context, destinations []DestinationStatus) ([]DestinationStatus, error) {
	syslog, err := s.Audit.SyslogStatus(ctx)
	if err != nil || syslog == nil {
		return destinations, err
	}
	status := DestinationStatus{Name: "syslog", Pending: syslog.Entries, Sent: syslog.Sent, Fault: syslog.Fault}
	if status.Pending > 0 {
		status.OldestWait = time.Since(syslog.Oldest).Seconds()
	}
	return append(destinations, status), nil
}

func presentQueue(queue *outbox.QueueStatus) DestinationStatus {
	status := DestinationStatus{
		Name:    queue.Destination,
		Pending: queue.Pending,
		Sent:    queue.Sent,
		Failed:  queue.Failed,
		Expired: queue.Expired,
		Fault:   queue.Fault,
	}
	if queue.Pending > 0 {
		status.OldestWait = time.Since(queue.OldestPending).Seconds()
	}
	if !queue.Registered {
		status.Fault = "it is not in this configuration; its deliveries wait for it until undelivered_days have passed"
	}
	return status
}

// selectDeliveries picks among the deliveries that the caller may see. An empty parameter lets everything through.
func (c *call) selectDeliveries(archive, destination, uid string) record.DeliverySelection {
	selection := deliveriesWithin(c.Rights, archive)
	selection.Destination = destination
	selection.ImageUID = uid
	return selection
}

// failedDeliveries returns up to limit of the deliveries that were refused for good.
func (c *call) failedDeliveries(ctx context.Context, archive string, limit int) ([]Failure, error) {
	deliveries, err := c.Outbox.FailedDeliveries(ctx, c.selectDeliveries(archive, "", ""), limit)
	var failures []Failure
	for _, d := range deliveries {
		failures = append(failures, Failure{
			Archive:     d.Archive,
			Subject:     d.ImageUID,
			Stage:       "deliver",
			Destination: d.Destination,
			Cause:       d.Error,
			At:          d.Created,
			CanRetry:    true,
			kind:        d.Kind,
			imageUID:    d.ImageUID,
		})
	}
	return failures, err
}

func (c *call) discardDeliveries(ctx context.Context, in *discardInput) (Count, error) {
	discarded, err := c.Outbox.DiscardDeliveries(ctx, c.selectDeliveries(in.Archive, in.Destination, in.Subject))
	if err == nil && discarded == 0 {
		err = problemf(http.StatusNotFound, "no such delivery to %.60q has failed", in.Destination)
	}
	return Count{Count: discarded}, err
}

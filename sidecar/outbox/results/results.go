// Package results tells other systems what Akin has found. It decides which result events a change of an image causes,
// encodes them as CloudEvents, and has the two destinations that send them: the NATS stream and a webhook.
package results

import (
	"context"
	"slices"

	"example.com/akin/features/irma"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Wording has what it takes to state a tag in an event.
type Wording struct {
	Hierarchy *irma.Hierarchy
	// Threshold is the least probability of a position that counts as sure.
	Threshold float64
}

// Subscription says which events one destination gets. It is stored as JSON.
type Subscription struct {
	// Destination is the name under which the deliveries are queued.
	Destination string `json:"destination"`
	// Events and Archives are nil for all.
	Events   []event.Kind `json:"events"`
	Archives []string     `json:"archives"`
}

func (s Subscription) wants(kind event.Kind) bool {
	return s.Events == nil || slices.Contains(s.Events, kind)
}

// covers tells whether the destination may hear of an image at all.
// One that gets no markings hears nothing of cervigrams, not even of their withdrawal.
func (s Subscription) covers(i *record.Instance) bool {
	inScope := s.Archives == nil || slices.Contains(s.Archives, i.Archive)
	return inScope && (i.Kind != record.Cervigram || s.wants(event.Marked))
}

// subscriber is the part of an [outbox.Destination] that is the same wherever results go.
type subscriber struct {
	subscription Subscription
	wording      Wording
}

// Name implements [outbox.Destination].
func (s subscriber) Name() string { return s.subscription.Destination }

// Due implements [outbox.Destination].
func (s subscriber) Due(ctx context.Context, q store.Queries, change *outbox.Change) ([]*record.Delivery, error) {
	image := change.Image()
	if !s.subscription.covers(image) {
		return nil, nil
	}
	results, err := s.wording.resultsOf(ctx, q, change)
	if err != nil {
		return nil, err
	}

	var deliveries []*record.Delivery
	for _, r := range results {
		if !s.subscription.wants(r.kind) {
			continue
		}
		body, err := encode(change, r)
		if err != nil {
			return nil, err
		}
		d := record.NewDelivery(image, body)
		d.Bulk = !r.data.Live
		deliveries = append(deliveries, d)
	}
	return deliveries, nil
}

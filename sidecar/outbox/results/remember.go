package results

import (
	"context"
	"errors"

	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// A command may change an image while no server runs, and may be given only the data folder. Its events must not be
// lost for want of the configuration. So a server notes who gets results, and such a command queues for those.

const (
	notesScope        = "results"
	subscriptionsNote = "subscriptions"
)

// Subscription returns which events the destination gets.
func (s subscriber) Subscription() Subscription { return s.subscription }

// Remember stores the subscriptions of those destinations that get results.
func Remember(ctx context.Context, db *store.Store, destinations []outbox.Destination) error {
	var subscriptions []Subscription
	for _, to := range destinations {
		if subscribed, ok := to.(interface{ Subscription() Subscription }); ok {
			subscriptions = append(subscriptions, subscribed.Subscription())
		}
	}
	return db.Notes(notesScope).Put(ctx, map[string]any{subscriptionsNote: subscriptions})
}

// Remembered returns a destination for each stored subscription. Events can be queued for it, but not sent.
func Remembered(ctx context.Context, db *store.Store, wording Wording) ([]outbox.Destination, error) {
	var subscriptions []Subscription
	if _, err := db.Notes(notesScope).Get(ctx, subscriptionsNote, &subscriptions); err != nil {
		return nil, err
	}
	var destinations []outbox.Destination
	for _, subscription := range subscriptions {
		destinations = append(destinations, remembered{subscriber{subscription: subscription, wording: wording}})
	}
	return destinations, nil
}

// remembered is a destination whose address is unknown to this process.
type remembered struct{ subscriber }

// Send implements [outbox.Destination].
func (remembered) Send(context.Context, *record.Delivery) error {
	return errors.New("only a server with the configuration can send to it")
}

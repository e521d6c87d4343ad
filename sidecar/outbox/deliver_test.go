package outbox_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"time"

	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

var errDown = errors.New("it is down")

// queueSite is a site with one destination, whose items are short texts.
type queueSite struct {
	*sitetest.Site
	// answers has what the sending of an item returns. Any other item is taken.
	answers map[string]error
	taken   []string
	changes []outbox.Change
}

func newQueueSite(t *testing.T) *queueSite {
	s := &queueSite{Site: sitetest.New(t), answers: map[string]error{}}
	s.Outbox.Register(s)
	return s
}

func (s *queueSite) Name() string { return "test/one" }

func (s *queueSite) Due(_ context.Context, _ store.Queries, change *outbox.Change) ([]*record.Delivery, error) {
	s.changes = append(s.changes, *change)
	return nil, s.answers["due"]
}

func (s *queueSite) Send(_ context.Context, d *record.Delivery) error {
	err := s.answers[string(d.Payload)]
	if err == nil {
		s.taken = append(s.taken, string(d.Payload))
	}
	return err
}

// item returns a delivery whose text starts with the UID of its image, as in "a1".
func item(text string) *record.Delivery {
	return &record.Delivery{Archive: "main", ImageUID: text[:1], Kind: record.Radiograph, Payload: []byte(text)}
}

func bulkItem(text string) *record.Delivery {
	d := item(text)
	d.Bulk = true
	return d
}

func onceItem(text string) *record.Delivery {
	d := item(text)
	d.OnceKey = d.ImageUID
	return d
}

func (s *queueSite) queue(deliveries ...*record.Delivery) {
	s.Helper()
	s.Must(s.Store.Update(s.Context(), func(tx *store.Tx) error {
		_, err := s.Outbox.Queue(s.Context(), tx, s.Name(), deliveries)
		return err
	}))
}

// expectTaken sends what is due, and checks what the destination takes of it.
func (s *queueSite) expectTaken(want ...string) {
	s.Helper()
	s.taken = nil
	s.Deliver(s)
	if !slices.Equal(s.taken, want) {
		s.Errorf("the destination took %q, want %q", s.taken, want)
	}
}

func (s *queueSite) status() *outbox.QueueStatus {
	s.Helper()
	queues, err := s.Outbox.Queues(s.Context(), record.DeliverySelection{})
	s.Must(err)
	return queues[0]
}

func TestBulkDeliveriesGoLastUnlessALiveOneWaitsBehindThem(t *testing.T) {
	s := newQueueSite(t)
	s.queue(bulkItem("a1"), bulkItem("b1"), item("c1"), item("b2"), bulkItem("c2"))
	s.answers["a1"] = outbox.Postponed{For: time.Minute}
	s.expectTaken("b1", "c1", "b2", "c2")
	clear(s.answers)
	s.queue(item("d1"))
	s.expectTaken("d1", "a1")
}

func TestARefusedDeliveryHoldsUpOnlyItsOwnImage(t *testing.T) {
	s := newQueueSite(t)
	all := record.DeliverySelection{}
	s.answers["a1"] = outbox.Refused{Cause: errors.New("not this one"), Attempts: 2}
	s.queue(item("a1"), item("a2"), item("b1"))
	s.expectTaken("b1")
	s.expectTaken()
	failed, err := s.Outbox.FailedDeliveries(t.Context(), all, 10)
	if err != nil || len(failed) != 1 || failed[0].Error != "not this one" || s.status().Fault != "" {
		t.Fatalf("got %+v, %v, %+v", failed, err, s.status())
	}

	clear(s.answers)
	s.expectTaken()
	_, err = s.Outbox.RetryDeliveries(t.Context(), all)
	s.Must(err)
	s.expectTaken("a1", "a2")
}

func TestAFailedDeliveryIsTriedAgainWithTheNextOrDiscarded(t *testing.T) {
	s := newQueueSite(t)
	s.answers["a1"] = outbox.Refused{Cause: errDown, Attempts: 1}
	s.answers["b1"] = s.answers["a1"]
	s.queue(item("a1"), item("b1"), item("b2"))
	s.expectTaken()

	clear(s.answers)
	s.queue(item("a2"))
	s.expectTaken("a1", "a2")
	_, err := s.Outbox.DiscardDeliveries(t.Context(), record.DeliverySelection{ImageUID: "b"})
	s.Must(err)
	s.expectTaken("b2")
}

func TestAnOutageShowsAsAFaultAndGivesNothingUp(t *testing.T) {
	s := newQueueSite(t)
	s.answers["a1"] = errDown
	s.queue(item("a1"), item("a2"))
	for range 30 {
		s.expectTaken()
	}
	if got := s.status(); got.Fault != errDown.Error() || got.Counts != (outbox.Counts{Pending: 2}) {
		t.Errorf("got %+v", got)
	}
	clear(s.answers)
	s.expectTaken("a1", "a2")
	if got := s.status(); got.Fault != "" || got.Counts != (outbox.Counts{Sent: 2}) {
		t.Errorf("got %+v", got)
	}
}

func TestADeliveryThatLooksLikeAnOutageLetsOthersPass(t *testing.T) {
	s := newQueueSite(t)
	s.answers["a1"] = errDown
	s.queue(item("a1"), bulkItem("b1"))
	now := time.Now()
	// The destination is tried again after a second.
	for _, at := range []time.Time{now, now.Add(time.Second)} {
		s.Must(s.Outbox.DeliverDue(t.Context(), s, at, slog.New(slog.DiscardHandler)))
	}
	if !slices.Equal(s.taken, []string{"b1"}) {
		t.Errorf("the destination took %q", s.taken)
	}
}

func TestAOnceKeyIsRememberedUnlessItsDeliveryWasObsolete(t *testing.T) {
	s := newQueueSite(t)
	s.answers["b1"] = outbox.ErrObsolete
	s.queue(onceItem("a1"), onceItem("a2"), onceItem("b1"))
	s.expectTaken("a1")
	s.queue(onceItem("a3"), onceItem("b2"), item("a4"))
	s.expectTaken("b2", "a4")
}

func TestWhatWaitsTooLongIsDroppedAndCounted(t *testing.T) {
	s := newQueueSite(t)
	s.queue(onceItem("a1"))
	s.expectTaken("a1")
	s.queue(item("b1"), item("b2"))
	for _, c := range []struct {
		before time.Duration
		want   int
	}{{before: -time.Hour, want: 0}, {before: time.Hour, want: 2}} {
		_, err := s.Outbox.ExpireDeliveries(t.Context(), time.Now().Add(c.before))
		s.Must(err)
		if got := s.status(); got.Expired != c.want || got.Pending != 2-c.want {
			t.Errorf("got %+v, want %d expired", got, c.want)
		}
	}
	s.queue(onceItem("a2"))
	s.expectTaken()
}

func TestOnlyAnAnnouncedImageHasArrived(t *testing.T) {
	s := newQueueSite(t)
	backfilled := sitetest.Image{UID: "1.2"}.Radiograph()
	i, _ := s.AddFrom(backfilled, catalogue.Origin{Archive: sitetest.ArchiveName, Live: true, Listed: true})
	s.Changed(s.Catalogue.Refresh(t.Context(), i))
	s.Add(sitetest.Image{UID: "1.3"}.Radiograph())
	s.Remove("1.3")

	type seen struct{ before, after, arrived bool }
	want := []seen{{after: true}, {before: true, after: true}, {after: true, arrived: true}, {before: true}}
	var got []seen
	for _, change := range s.changes {
		got = append(got, seen{before: change.Before != nil, after: change.After != nil, arrived: change.Arrived})
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAChangeIsNotSavedWithoutItsDeliveries(t *testing.T) {
	s := newQueueSite(t)
	s.Add(sitetest.Image{UID: "1.2"}.Radiograph())
	s.answers["due"] = errDown
	err := s.Catalogue.Remove(t.Context(), sitetest.ArchiveName, "1.2")
	if !errors.Is(err, errDown) || s.Find("1.2") == nil {
		t.Errorf("got %v, and the record %v", err, s.Find("1.2"))
	}
}

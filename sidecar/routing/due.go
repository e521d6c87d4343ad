package routing

import (
	"context"
	"slices"
	"strconv"
	"time"

	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

const (
	// correctionIsNewsFor keeps out the corrections that Akin reads back from its reports, as after a restore.
	correctionIsNewsFor = 24 * time.Hour
	// eventMayLagBy is how long after a listing has found a picture an event about it may still be that of its arrival.
	eventMayLagBy = time.Hour
)

// Due implements [outbox.Destination]. Only an arrival and a correction queue anything, each of one image. So a
// backfill, a reconciliation, a restore, a new model, a new route and a teaching answer send nothing.
func (r *Route) Due(ctx context.Context, q store.Queries, change *outbox.Change) ([]*record.Delivery, error) {
	i := change.After
	if i == nil || i.Kind != record.Radiograph || !r.takesFrom(i.Archive) {
		return nil, nil
	}
	isNew := r.isArrival(change)
	matches := r.Rule.Matches(i)

	switch {
	case matches && isNew:
		return r.withStudy(ctx, q, i, newDelivery(i, keyOf(i), order{Cause: arrived}))
	case matches && isNewCorrection(change):
		// An earlier delivery may be about to be dropped, for a tag that this correction has just replaced.
		k := keyOf(i)
		k.repeat = "correction " + strconv.FormatInt(i.LastWork, 10)
		return r.withStudy(ctx, q, i, newDelivery(i, k, order{Cause: corrected}))
	case isNew && r.Config.WholeStudy:
		return r.joinStudy(ctx, q, i)
	}
	return nil, nil
}

// isArrival tells that an image is new to the route.
// An archive also announces old images, as when it renames a patient.
func (r *Route) isArrival(change *outbox.Change) bool {
	if !change.Arrived || change.Replayed {
		return false
	}
	before := change.Before
	if before == nil || before.Pixels != change.After.Pixels {
		return true
	}
	wasAnnounced := before.Live && !before.Unannounced
	justListed := !wasAnnounced && time.Since(before.IndexedAt) < eventMayLagBy
	headerMakesItMatch := !r.Rule.Matches(before) && r.Rule.Matches(change.After)
	return justListed || (headerMakesItMatch && outbox.ImageDiffers(before, change.After))
}

func isNewCorrection(change *outbox.Change) bool {
	correction := change.After.Correction
	return change.Corrected() && correction != nil && time.Since(correction.At) < correctionIsNewsFor
}

// withStudy returns the delivery of an image that matches, followed by those of its study if the route asks for that.
func (r *Route) withStudy(
	ctx context.Context, q store.Queries, i *record.Instance, first *record.Delivery,
) ([]*record.Delivery, error) {
	deliveries := []*record.Delivery{first}
	if !r.Config.WholeStudy {
		return deliveries, nil
	}
	others, err := restOfStudy(ctx, q, i)
	for _, other := range others {
		deliveries = append(deliveries, newDelivery(other, keyOf(other), order{Cause: inStudy}))
	}
	return deliveries, err
}

// joinStudy returns the delivery of an image that does not match, if the route has taken up its study.
func (r *Route) joinStudy(ctx context.Context, q store.Queries, i *record.Instance) ([]*record.Delivery, error) {
	deliveries, err := q.KeyedDeliveriesInStudy(ctx, i.StudyInstanceUID)
	isForStudy := func(d *record.Delivery) bool {
		return d.Destination == r.Name() && keyIn(d).study == i.StudyInstanceUID
	}
	if err != nil || !slices.ContainsFunc(deliveries, isForStudy) {
		return nil, err
	}
	return []*record.Delivery{newDelivery(i, keyOf(i), order{Cause: inStudy})}, nil
}

// restOfStudy returns the other radiographs that an image's archive has in its study and for its patient, oldest first.
func restOfStudy(ctx context.Context, q store.Queries, i *record.Instance) ([]*record.Instance, error) {
	images, err := catalogue.ImagesOfExamination(ctx, q, i)
	slices.Reverse(images)
	return slices.DeleteFunc(images, func(other *record.Instance) bool { return other.ID == i.ID }), err
}

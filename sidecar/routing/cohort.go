package routing

import (
	"context"
	"crypto/rand"
	"slices"

	"example.com/akin/sidecar/cohorts"
	"example.com/akin/sidecar/record"
)

// LargeCohort is the number of images above which a cohort is queued only once that is confirmed.
const LargeCohort = 100

// CohortRequest asks for a list of images to be sent down a route, whatever the route's rule says of them.
type CohortRequest struct {
	cohorts.Cohort
	// By is the administrator who asks.
	By string
	// Again also sends the images that the route has sent or queued before.
	Again bool
	// Confirmed lets a large cohort through. DryRun lets none through.
	Confirmed, DryRun bool
}

// CohortResult tells what has become of a [CohortRequest].
type CohortResult struct {
	// Selected counts the images of the list. Of those, Unavailable counts the ones that are not in the route's archives,
	// such as imported files, of which Akin keeps no original.
	Selected, Unavailable int
	// NeedsConfirmation tells that nothing was queued because the cohort is large.
	NeedsConfirmation bool
	// Queued leaves out the images that the route has sent or queued before, unless they were asked for again.
	Queued int
}

// SendCohort queues a list of images. They give way to new ones. If it is cut short, a repeat queues the rest.
func (r *Route) SendCohort(ctx context.Context, request CohortRequest) (result CohortResult, err error) {
	result.Selected, err = r.count(ctx, request.Cohort)
	if err != nil {
		return result, err
	}
	cohort := request.Cohort
	cohort.Filter = r.Narrow(cohort.Filter)
	available, err := r.count(ctx, cohort)
	if err != nil {
		return result, err
	}
	result.Unavailable = max(0, result.Selected-available)
	result.NeedsConfirmation = available > LargeCohort && !request.Confirmed
	if result.NeedsConfirmation || request.DryRun {
		return result, nil
	}

	repeat := ""
	if request.Again {
		repeat = "request " + rand.Text()
	}
	err = r.parts.Cohorts.Pages(ctx, cohort, func(page []*record.Instance) error {
		queued, err := r.queueRequested(ctx, page, request.By, repeat)
		result.Queued += queued
		return err
	})
	return result, err
}

// count returns the number of images in a cohort.
func (r *Route) count(ctx context.Context, cohort cohorts.Cohort) (total int, err error) {
	if !cohort.OnePerPatient {
		return r.parts.Catalogue.Count(ctx, cohort.Selection)
	}
	err = r.parts.Cohorts.Pages(ctx, cohort, func(page []*record.Instance) error {
		total += len(page)
		return nil
	})
	return total, err
}

// queueRequested queues some images of a cohort. Without a repeat, it leaves out those that the route has had.
func (r *Route) queueRequested(ctx context.Context, images []*record.Instance, by, repeat string) (int, error) {
	var deliveries []*record.Delivery
	for _, i := range images {
		earlier, err := r.parts.Store.DeliveriesByKeyPrefix(ctx, i.Pixels+keySeparator)
		if err != nil {
			return 0, err
		}
		isOfImage := func(d *record.Delivery) bool { return d.Destination == r.Name() && d.ImageUID == i.SOPInstanceUID }
		if repeat == "" && slices.ContainsFunc(earlier, isOfImage) {
			continue
		}
		k := keyOf(i)
		k.repeat = repeat
		deliveries = append(deliveries, newDelivery(i, k, order{Cause: requested, By: by}))
	}
	return r.queue(ctx, deliveries...)
}

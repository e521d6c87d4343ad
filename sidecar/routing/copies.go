package routing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
)

// A destination may store what it is sent back in the archive: as it is, under new UIDs, or with its findings drawn in.
// That arrives as a new image with the same tag. This file keeps it from going round again.

// These end a loop whose copies cannot be told from new images.
const (
	// maxOfStudy is how many images of one study a route sends unasked. A skeletal survey has about 30.
	maxOfStudy = 50
	// maxOfPicture is for how many patients it sends one picture. A site's load test may file one under hundreds.
	maxOfPicture = 500
)

// checkNoCopy returns [outbox.ErrObsolete] for a copy of an image that was sent, and an [outbox.Refused] for what
// looks like a loop.
func (r *Route) checkNoCopy(ctx context.Context, i *record.Instance, o order) error {
	ofPicture, err := sentOnly(r.parts.Store.DeliveriesByKeyPrefix(ctx, i.Pixels+keySeparator))
	if err != nil {
		return err
	}
	ofStudy, err := sentOnly(r.parts.Store.KeyedDeliveriesInStudy(ctx, i.StudyInstanceUID))
	if err != nil {
		return err
	}
	if r.hasSent(i, ofPicture) {
		return outbox.ErrObsolete
	}
	if o.Cause == corrected {
		// A correction cannot be part of a loop, since it takes a person.
		return nil
	}

	derived, err := r.isDerivedFromSent(ctx, i, slices.Concat(ofPicture, ofStudy))
	if err != nil {
		return err
	}
	if derived {
		r.log.Info("an image is not sent, as it was derived from one that was", "instance", i.SOPInstanceUID)
		return outbox.ErrObsolete
	}
	sentOfStudy := r.countOwn(ofStudy)
	sentOfPicture := r.countOwn(ofPicture)
	if sentOfStudy >= maxOfStudy || sentOfPicture >= maxOfPicture {
		const format = "the route has sent %d images of this study and %d of this picture, which looks like a loop; " +
			"unless the destination stores images back, use `akin route send %s --again --study UID`"
		return outbox.Refused{Cause: fmt.Errorf(format, sentOfStudy, sentOfPicture, r.Config.Name), Attempts: 1}
	}
	return nil
}

// sentOnly keeps of a query's deliveries those that any route has sent.
func sentOnly(deliveries []*record.Delivery, err error) ([]*record.Delivery, error) {
	return slices.DeleteFunc(deliveries, func(d *record.Delivery) bool {
		return d.State != record.Sent || !strings.HasPrefix(d.Destination, destinationPrefix)
	}), err
}

// hasSent tells that this route has sent an image's picture for the same patient or the same study, under any UID.
func (r *Route) hasSent(i *record.Instance, ofPicture []*record.Delivery) bool {
	return slices.ContainsFunc(ofPicture, func(d *record.Delivery) bool {
		sameFiling := d.Patient == i.PatientKey() || keyIn(d).study == i.StudyInstanceUID
		return d.Destination == r.Name() && sameFiling
	})
}

// isDerivedFromSent tells that an image names one that any route has sent as its source, or is further from the
// exposure than one of some related images that were sent. A modality that marks all its images as derived passes.
func (r *Route) isDerivedFromSent(ctx context.Context, i *record.Instance, related []*record.Delivery) (bool, error) {
	for _, source := range i.Derivation.Sources {
		sent, err := sentOnly(r.parts.Store.KeyedDeliveriesAbout(ctx, source))
		if err != nil {
			return false, err
		}
		if len(sent) > 0 && source != i.SOPInstanceUID {
			return true, nil
		}
	}
	if i.Derivation.Level == record.Acquired {
		return false, nil
	}

	for _, d := range related {
		sent, err := r.parts.Catalogue.Get(ctx, d.Archive, d.ImageUID)
		if errors.Is(err, record.ErrNotFound) {
			continue
		}
		if err != nil {
			return false, err
		}
		if sent.Derivation.Level < i.Derivation.Level {
			return true, nil
		}
	}
	return false, nil
}

// countOwn counts those of some deliveries that are this route's.
func (r *Route) countOwn(deliveries []*record.Delivery) int {
	count := 0
	for _, d := range deliveries {
		if d.Destination == r.Name() {
			count++
		}
	}
	return count
}

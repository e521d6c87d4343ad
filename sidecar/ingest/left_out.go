package ingest

import (
	"context"
	"errors"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// recordLeftOut records the studies, series and instances that a poll or a listing has left out, each with its cause.
func (x *indexer) recordLeftOut(ctx context.Context, causes map[string]error) error {
	var refusals []record.Refusal
	for subject, cause := range causes {
		refusal := record.Refusal{Archive: x.name, Subject: subject, Outcome: record.DeadLetter, Cause: cause.Error()}
		if intake.IsSkip(cause) {
			refusal.Outcome = record.Screened
		}
		refusals = append(refusals, refusal)
	}
	return x.parts.Store.AddRefusals(ctx, refusals)
}

// recordScreened records the instances of a listing that are not fetched because of their SOP class.
func (x *indexer) recordScreened(ctx context.Context, page archive.Changes) error {
	causes := map[string]error{}
	for _, instance := range page.Stored {
		skipped := x.screen(instance.SOPClassUID)
		if skipped == nil {
			continue
		}
		// An image stays in the catalogue when its kind is turned off.
		_, err := x.parts.Catalogue.Get(ctx, x.name, instance.SOPInstanceUID)
		if errors.Is(err, record.ErrNotFound) {
			causes[instance.SOPInstanceUID] = skipped
		} else if err != nil {
			return err
		}
	}
	return x.recordLeftOut(ctx, causes)
}

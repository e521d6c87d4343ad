package results

import (
	"context"

	"example.com/akin/features/irma"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// result is one event, before it is encoded.
type result struct {
	kind event.Kind
	data event.Result
}

// resultsOf returns the events that a change causes, in order. It is the only place that decides that.
func (w Wording) resultsOf(ctx context.Context, q store.Queries, change *outbox.Change) ([]result, error) {
	if change.Image().Kind == record.Cervigram {
		return cervigramResults(ctx, q, change)
	}
	return w.radiographResults(change), nil
}

func (w Wording) radiographResults(change *outbox.Change) []result {
	before, after := change.Before, change.After
	wasTagged := before != nil && before.Tagged()
	isTagged := after != nil && after.Tagged()
	live := isLive(change)

	switch {
	case !wasTagged && !isTagged:
		return nil
	case !isTagged:
		return []result{withdrawal(change, w.tagOf(before, live))}
	}

	present := w.tagOf(after, live)
	switch {
	case change.Corrected() && after.Correction != nil:
		return []result{{kind: event.Corrected, data: present}}
	case change.Corrected():
		return []result{withdrawal(change, w.tagOf(before, live)), {kind: event.Tagged, data: present}}
	case !wasTagged || change.Arrived || isNews(change, w.tagOf(before, live), present):
		return []result{{kind: event.Tagged, data: present}}
	}
	return nil
}

// isNews tells whether an image's present tag is worth an event, after an earlier one.
// A model's answer is so only if its code differs. A person's answer is so if it changes anything.
func isNews(change *outbox.Change, earlier, present event.Result) bool {
	if len(change.NewWork) > 0 {
		return earlier != present
	}
	return earlier.Code != present.Code || hasMoved(change)
}

// cervigramResults tells only of the photographs that have markings, and says nothing of what those show.
func cervigramResults(ctx context.Context, q store.Queries, change *outbox.Change) ([]result, error) {
	leaves := change.After == nil
	if !change.Marked && !leaves && !hasMoved(change) {
		return nil, nil
	}
	image := change.Image()
	// An image that leaves still has its markings at this point.
	markings, err := q.Markings(ctx, image.ID)
	if err != nil {
		return nil, err
	}
	// The drawings in an archive arrive as objects of their own, so they count as live if their photograph does.
	data := identify(image, isLive(change) || image.Live)

	switch {
	case len(markings) > 0 && !leaves:
		return []result{{kind: event.Marked, data: data}}, nil
	case len(markings) > 0 || change.Marked:
		return []result{withdrawal(change, data)}, nil
	}
	return nil, nil
}

// isLive tells that an arrival, a person or a removal has caused a change.
func isLive(change *outbox.Change) bool {
	return change.Arrived || len(change.NewWork) > 0 || change.After == nil
}

// hasMoved tells that an image stays, but is in another study or series.
func hasMoved(change *outbox.Change) bool {
	before, after := change.Before, change.After
	if before == nil || after == nil {
		return false
	}
	return before.StudyInstanceUID != after.StudyInstanceUID || before.SeriesInstanceUID != after.SeriesInstanceUID
}

// withdrawal returns the event that takes a result back.
func withdrawal(change *outbox.Change, of event.Result) result {
	of.Reason = event.TakenBack
	if change.After == nil {
		of.Reason = event.Removed
	}
	return result{kind: event.Withdrawn, data: of}
}

// identify returns data that names an image, and states no tag.
func identify(i *record.Instance, live bool) event.Result {
	return event.Result{
		Archive:           i.Archive,
		StudyInstanceUID:  i.StudyInstanceUID,
		SeriesInstanceUID: i.SeriesInstanceUID,
		SOPInstanceUID:    i.SOPInstanceUID,
		Code:              irma.Unknown.String(),
		SureCode:          irma.Unknown.String(),
		Live:              live,
	}
}

func (w Wording) tagOf(i *record.Instance, live bool) event.Result {
	code, confidence := i.Tag()
	sureCode, _ := i.SureTag(w.Threshold)
	data := identify(i, live)
	data.Code = code.String()
	data.Meaning = w.Hierarchy.Describe(code)
	data.Confidence = confidence
	data.PartConfidence = i.PartConfidence()
	data.SureCode = sureCode.String()
	data.SureMeaning = w.Hierarchy.Describe(sureCode)
	data.ByPerson = i.Correction != nil || i.Taught != nil
	return data
}

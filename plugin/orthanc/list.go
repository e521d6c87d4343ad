package orthanc

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/akin/plugin/event"
)

// idsPerRequest is how many series' IDs one request asks for.
const idsPerRequest = 1000

// Position is a place in Orthanc's list of series. The zero value is its start.
type Position struct {
	// Offset is how many series came before the place when it was reached. Deletions and arrivals change that.
	Offset int
	// After is the ID of the last of them. Without it, the offset alone counts.
	After string
}

// List returns the instances in the page of Orthanc's series that starts at a position. It also returns the position of
// the next page, which is the zero value after the last. It reads Orthanc's index, so the caps on query results do not
// apply. It misses no series that stays in Orthanc, but may list some twice.
func (f Feed) List(
	ctx context.Context,
	from Position,
	wantSeries func(uid, modality string) bool,
	wantDate func(string) bool,
) ([]event.Instance, Position, error) {
	page, offset, err := f.seriesAfter(ctx, from)
	if err != nil || len(page) == 0 {
		return nil, Position{}, err
	}
	var found []event.Instance
	studies := map[string]resource{}
	for _, series := range page {
		if !wantSeries(series.MainDicomTags["SeriesInstanceUID"], series.MainDicomTags["Modality"]) {
			continue
		}
		instances, err := f.listSeries(ctx, series, wantDate, studies)
		if errors.Is(err, ErrNotFound) {
			continue // The series has been deleted since the page was read.
		}
		if err != nil {
			return nil, Position{}, err
		}
		found = append(found, instances...)
	}
	return found, Position{Offset: offset + len(page), After: page[len(page)-1].ID}, nil
}

// seriesAfter returns the page of series that follows a position, and the offset at which that page starts now.
func (f Feed) seriesAfter(ctx context.Context, from Position) (page []resource, offset int, err error) {
	offset = from.Offset
	if from.After != "" {
		// The page is asked for with the series before it, which shows at no extra cost whether the list has shifted.
		page, err = f.seriesAt(ctx, offset-1)
		if err != nil {
			return nil, 0, err
		}
		if len(page) > 0 && page[0].ID == from.After {
			return page[1:], offset, nil
		}
		offset, err = f.presentOffset(ctx, from)
		if err != nil {
			return nil, 0, err
		}
	}
	page, err = f.seriesAt(ctx, offset)
	return page, offset, err
}

func (f Feed) seriesAt(ctx context.Context, offset int) (page []resource, err error) {
	err = f.Get.decode(ctx, fmt.Sprintf("/series?expand&since=%d&limit=%d", offset, pageSize), &page)
	return page, err
}

// presentOffset returns the offset to which a position has shifted. If the series before it has been deleted, nothing
// tells how many others went with it, so the result is 0 and the listing starts again.
func (f Feed) presentOffset(ctx context.Context, p Position) (int, error) {
	// It has mostly shifted by little.
	offset, err := f.offsetAfter(ctx, p.After, max(p.Offset-idsPerRequest, 0), p.Offset+idsPerRequest)
	if offset > 0 || err != nil {
		return offset, err
	}
	return f.offsetAfter(ctx, p.After, 0, math.MaxInt)
}

// offsetAfter looks for a series between two offsets. It returns the offset of the next, or 0 if it is not there.
func (f Feed) offsetAfter(ctx context.Context, id string, from, to int) (int, error) {
	for from < to {
		var ids []string
		err := f.Get.decode(ctx, fmt.Sprintf("/series?since=%d&limit=%d", from, idsPerRequest), &ids)
		if err != nil || len(ids) == 0 {
			return 0, err
		}
		if n := slices.Index(ids, id); n >= 0 {
			return from + n + 1, nil
		}
		from += len(ids)
	}
	return 0, nil
}

// listSeries returns the instances of a series, or none if the date of its study is not wanted.
// It caches the studies by their paths.
func (f Feed) listSeries(
	ctx context.Context, series resource, wantDate func(string) bool, studies map[string]resource,
) ([]event.Instance, error) {
	study, err := f.getCached(ctx, "/studies/"+series.ParentStudy, studies)
	if err != nil {
		return nil, err
	}
	if !wantDate(study.MainDicomTags["StudyDate"]) {
		return nil, nil
	}
	var instances []resource
	if err := f.Get.decode(ctx, "/series/"+series.ID+"/instances", &instances); err != nil {
		return nil, err
	}
	var found []event.Instance
	for _, instance := range instances {
		found = append(found, newInstance(study, series, instance, ""))
	}
	return found, nil
}

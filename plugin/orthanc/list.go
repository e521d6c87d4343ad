package orthanc

import (
	"context"
	"errors"
	"fmt"

	"example.com/akin/plugin/event"
)

// List returns the instances in one page of Orthanc's series, starting at an
// offset, and the offset of the next page, which is 0 after the last. It reads
// Orthanc's index, so the caps on query results do not apply.
func (f Feed) List(
	ctx context.Context,
	offset int,
	wantSeries func(uid, modality string) bool,
	wantDate func(string) bool,
) ([]event.Instance, int, error) {
	var page []resource
	path := fmt.Sprintf("/series?expand&since=%d&limit=%d", offset, pageSize)
	if err := f.Get.decode(ctx, path, &page); err != nil {
		return nil, 0, err
	}
	if len(page) == 0 {
		return nil, 0, nil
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
			return nil, 0, err
		}
		found = append(found, instances...)
	}
	return found, offset + len(page), nil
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

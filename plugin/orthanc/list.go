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
func (f Feed) List(ctx context.Context, offset int, wantModality, wantDate func(string) bool) ([]event.Instance, int, error) {
	var page []resource
	if err := f.Get.decode(ctx, fmt.Sprintf("/series?expand&since=%d&limit=%d", offset, pageSize), &page); err != nil {
		return nil, 0, err
	}
	var found []event.Instance
	for _, series := range page {
		if !wantModality(series.MainDicomTags["Modality"]) {
			continue
		}
		var study resource
		var instances []resource
		err := f.Get.decode(ctx, "/studies/"+series.ParentStudy, &study)
		if err == nil && wantDate(study.MainDicomTags["StudyDate"]) {
			err = f.Get.decode(ctx, "/series/"+series.ID+"/instances", &instances)
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			return nil, 0, err
		}
		for _, instance := range instances {
			found = append(found, name(study, series, instance, ""))
		}
	}
	if len(page) == 0 {
		return nil, 0, nil
	}
	return found, offset + len(page), nil
}

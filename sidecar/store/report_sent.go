package store

import (
	"context"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/record"
)

// SentReportsAbout names the reports about some images that were sent to an archive.
func (q Queries) SentReportsAbout(ctx context.Context, archive string, imageUIDs []string) ([]*event.Instance, error) {
	if len(imageUIDs) == 0 {
		return nil, nil
	}
	c := new(conditions)
	addOneOf(c, "image_uid", imageUIDs)
	c.add("archive"+unindexed+" = ?", archive)
	c.add("state"+unindexed+" = ?", record.Sent)
	fields := func(i *event.Instance) []any {
		return []any{&i.StudyInstanceUID, &i.SeriesInstanceUID, &i.SOPInstanceUID, &i.SOPClassUID}
	}
	const query = `SELECT study_instance_uid, series_instance_uid, sop_instance_uid, sop_class_uid FROM reports`
	return queryAll(ctx, q, fields, query+c.where(), c.args...)
}

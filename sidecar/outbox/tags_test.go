package outbox_test

import (
	"testing"
	"time"

	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

func TestFailedReportsAboutCervigramsAreHiddenAmongTags(t *testing.T) {
	s := sitetest.New(t)
	ctx := t.Context()
	for uid, topic := range map[string]string{"9.1": record.TagTopic, "9.2": record.MarkingTopic("Dr")} {
		r := &record.Report{Archive: sitetest.ArchiveName, Topic: topic, State: record.Pending, Created: time.Now()}
		r.SOPInstanceUID = uid
		s.Must(s.Store.Update(ctx, func(tx *store.Tx) error { return tx.SaveReport(ctx, r, []byte{0}) }))
	}
	for _, r := range s.DueReports() {
		s.Must(s.Store.MarkRefused(ctx, r.ID, record.Failed, "refused", time.Now()))
	}

	tags := s.Outbox.Tags()
	if counts, err := tags.Count(ctx, sitetest.ArchiveName); counts != (outbox.Counts{Failed: 1}) || err != nil {
		t.Errorf("got %+v, %v", counts, err)
	}
	if failed, err := tags.Failed(ctx, nil, 9); len(failed) != 1 || failed[0].SOPInstanceUID != "9.1" {
		t.Errorf("got %+v, %v", failed, err)
	}
	if retried, err := tags.Retry(ctx, sitetest.ArchiveName, ""); retried != 1 || err != nil {
		t.Errorf("%d were retried, %v", retried, err)
	}
}

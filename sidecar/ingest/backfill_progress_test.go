package ingest

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"example.com/akin/sidecar/archive"
)

// quarterListed is an archive of which every page ends a quarter of the way through.
type quarterListed struct{ archive.Archive }

func (quarterListed) ShareBefore(context.Context, string) (float64, error) { return 0.25, nil }

func TestTheTimeLeftIsGivenOnlyWhereItCanBeKnown(t *testing.T) {
	cases := map[string]struct {
		archive     archive.Archive
		plan        Plan
		next        string
		secondsLeft float64
	}{
		"an archive that knows its size": {archive: quarterListed{}, next: "more", secondsLeft: 190},
		"a range of dates in it":         {archive: quarterListed{}, plan: Plan{From: "20240101"}, next: "more"},
		"an archive that does not":       {next: "more"},
		"the last page of any archive":   {secondsLeft: 40},
	}
	for name, c := range cases {
		synctest.Test(t, func(t *testing.T) {
			job := &Backfill{Plan: c.plan}
			meter := backfillMeter{archive: c.archive}
			var tally pageTally
			tally.listing.Store(&pageListing{instances: 100, next: c.next})
			meter.measure(t.Context(), job, &tally)
			time.Sleep(10 * time.Second)
			tally.checked.Store(20)
			meter.measure(t.Context(), job, &tally)
			if job.Speed() != 2 || job.SecondsLeft() != c.secondsLeft {
				t.Errorf("%s: %g a second, and %g seconds left", name, job.Speed(), job.SecondsLeft())
			}

			time.Sleep(time.Hour)
			if job.Speed() != 0 || job.SecondsLeft() != 0 {
				t.Errorf("%s: a backfill that nobody works on has a speed", name)
			}
		})
	}
}

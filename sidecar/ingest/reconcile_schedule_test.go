package ingest

import (
	"testing"
	"time"
)

func TestWhenAReconciliationIsDue(t *testing.T) {
	now := time.Now()
	last := now.Add(-3 * time.Hour)
	for name, c := range map[string]struct {
		requested      time.Time
		interval, want time.Duration
	}{
		"within the interval":     {interval: 5 * time.Hour, want: 2 * time.Hour},
		"after the interval":      {interval: time.Hour, want: 0},
		"turned off":              {interval: 0, want: time.Hour},
		"requested by a restore":  {requested: now, interval: 0, want: 0},
		"requested and then done": {requested: last.Add(-time.Minute), interval: 5 * time.Hour, want: 2 * time.Hour},
	} {
		if got := untilReconciliation(now, last, c.requested, c.interval); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

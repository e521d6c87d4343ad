package background

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestAFailingActivityBacksOffAndShowsAsAFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		monitor := NewMonitor(slog.New(slog.DiscardHandler))
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		var signal Signal
		var seconds []float64
		start := time.Now()
		go monitor.Repeat(ctx, "polling", &signal, func(context.Context) (time.Duration, error) {
			seconds = append(seconds, time.Since(start).Seconds())
			if len(seconds) <= 4 {
				return 0, errors.New("down")
			}
			return time.Hour, nil
		})

		time.Sleep(10 * time.Second)
		signal.Raise()
		if faults := monitor.Faults(); faults["polling"] != "down" {
			t.Errorf("while it fails, the faults are %v", faults)
		}
		time.Sleep(10 * time.Second)
		signal.Raise()
		synctest.Wait()
		// The first signal came during a back-off, and was ignored. The second cut an hour's pause short.
		if want := []float64{0, 1, 3, 7, 12, 20}; !slices.Equal(seconds, want) || len(monitor.Faults()) > 0 {
			t.Errorf("it ran at %v, want %v; the faults are %v", seconds, want, monitor.Faults())
		}
	})
}

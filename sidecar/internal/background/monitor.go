package background

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// Monitor runs the activities that serve one archive or destination, and knows which of them are failing.
// It is safe for concurrent use.
type Monitor struct {
	log *slog.Logger
	// faults has the last error of each activity that is failing, by the activity's name.
	faults sync.Map
}

// NewMonitor returns a monitor that logs when an activity begins to fail, and when it works again.
func NewMonitor(log *slog.Logger) *Monitor { return &Monitor{log: log} }

// Step does one round of an activity, and returns how long to pause before the next.
type Step func(context.Context) (pause time.Duration, err error)

// Repeat runs step until ctx ends. The signal, which may be nil, cuts a pause short.
// While step fails, Repeat backs off instead, and ignores the signal.
func (m *Monitor) Repeat(ctx context.Context, activity string, signal *Signal, step Step) {
	failures := 0
	for {
		var wake <-chan struct{}
		if signal != nil {
			wake = signal.Next()
		}
		pause, err := step(ctx)
		if ctx.Err() != nil {
			return
		}
		m.Record(activity, err)
		if err == nil {
			failures = 0
		} else {
			failures++
			pause = Backoff(failures, LongestProbe)
			wake = nil
		}
		if !Sleep(ctx, pause, wake) {
			return
		}
	}
}

// Record notes the latest result of an activity.
func (m *Monitor) Record(activity string, err error) {
	if err == nil {
		if _, wasFailing := m.faults.LoadAndDelete(activity); wasFailing {
			m.log.Info(activity + " works again")
		}
		return
	}
	if _, wasFailing := m.faults.Swap(activity, err.Error()); !wasFailing {
		m.log.Warn(activity+" is failing; Akin keeps trying", "error", err)
	}
}

// Faults returns the last error of each activity that is failing now.
func (m *Monitor) Faults() map[string]string {
	faults := map[string]string{}
	for activity, cause := range m.faults.Range {
		faults[activity.(string)] = cause.(string)
	}
	return faults
}

// Forget drops the fault of an activity that has ended, and so is not known to work again.
func (m *Monitor) Forget(activity string) { m.faults.Delete(activity) }

// Reset forgets all faults.
func (m *Monitor) Reset() { m.faults.Clear() }

package background

import (
	"context"
	"time"
)

const (
	// LongestRetry is the longest pause between two attempts at one object.
	LongestRetry = 5 * time.Minute
	// LongestProbe is the longest pause between two attempts to reach a service that is down.
	// It is short, so that work resumes soon after the service returns.
	LongestProbe = 5 * time.Second
)

// Backoff returns the pause after an attempt, counted from 1. It starts at one second, and doubles up to longest.
func Backoff(attempt int, longest time.Duration) time.Duration {
	const mostDoublings = 20 // Far beyond any longest pause, and far from an overflow.
	return min(time.Second<<min(attempt-1, mostDoublings), longest)
}

// Sleep waits for a time, or until wake closes, which may be nil. It returns false if ctx has ended.
func Sleep(ctx context.Context, pause time.Duration, wake <-chan struct{}) bool {
	select {
	case <-time.After(pause):
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

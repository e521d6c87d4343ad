package background

import (
	"context"
	"net/http"
	"strconv"
	"time"
)

const (
	// LongestRetry is the longest pause between two attempts at one object.
	LongestRetry = 5 * time.Minute
	// LongestProbe is the longest pause between two attempts to reach a service that is down.
	// It is short, so that work resumes soon after the service returns.
	LongestProbe = 5 * time.Second
	// longestRetryAfter keeps a mistaken header from stopping the work for good.
	longestRetryAfter = time.Hour
)

// Backoff returns the pause after an attempt, counted from 1. It starts at one second, and doubles up to longest.
func Backoff(attempt int, longest time.Duration) time.Duration {
	const mostDoublings = 20 // Far beyond any longest pause, and far from an overflow.
	return min(time.Second<<min(attempt-1, mostDoublings), longest)
}

// RetryAfter returns the pause that a response asks for, as a number of seconds or as a date (RFC 9110, 10.2.3).
// It returns 0 if the header is missing or malformed.
func RetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	var wait time.Duration
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(value); err == nil {
		wait = time.Until(date)
	}
	return min(max(wait, 0), longestRetryAfter)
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

package archive

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"example.com/akin/sidecar/internal/background"
)

const (
	// defaultThrottlePause follows a 429 that does not say how long to wait, as Google's does not.
	defaultThrottlePause = time.Second
	// longestThrottleWait is how long a request waits for its turn. A longer pause counts as an outage, and shows as one.
	longestThrottleWait = time.Minute
	// maxThrottledAttempts is how often one GET is sent while the server goes on asking for pauses.
	maxThrottledAttempts = 6
)

// throttledTransport sends a server nothing for as long as it has asked, by 429 or by 503 with Retry-After
// (RFC 9110, 10.2.3). It then repeats a GET, so that a listing of many requests need not start again.
type throttledTransport struct {
	next http.RoundTripper

	mu       sync.Mutex
	resumeAt time.Time
}

func (t *throttledTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		if err := t.awaitTurn(request.Context()); err != nil {
			closeBody(request)
			return nil, err
		}
		response, err := t.next.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		pause := requestedPause(response)
		if pause == 0 {
			return response, nil
		}
		t.pauseFor(pause)
		if request.Method != http.MethodGet || attempt == maxThrottledAttempts {
			return response, nil
		}
		_ = response.Body.Close()
	}
}

// requestedPause returns how long a response asks the client to send nothing, or 0.
func requestedPause(response *http.Response) time.Duration {
	switch response.StatusCode {
	case http.StatusTooManyRequests:
		return max(background.RetryAfter(response.Header), defaultThrottlePause)
	case http.StatusServiceUnavailable:
		return background.RetryAfter(response.Header)
	}
	return 0
}

// pauseFor starts a pause, unless a longer one is under way.
func (t *throttledTransport) pauseFor(pause time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if end := time.Now().Add(pause); end.After(t.resumeAt) {
		t.resumeAt = end
	}
}

// awaitTurn waits until the pause has ended. It fails at once if the caller cannot wait so long.
func (t *throttledTransport) awaitTurn(ctx context.Context) error {
	for {
		t.mu.Lock()
		resumeAt := t.resumeAt
		t.mu.Unlock()
		wait := time.Until(resumeAt)
		if wait <= 0 {
			return nil
		}
		deadline, hasDeadline := ctx.Deadline()
		if wait > longestThrottleWait || (hasDeadline && deadline.Before(resumeAt)) {
			return fmt.Errorf("the server is busy, and has asked for a pause until %s", resumeAt.Format(time.RFC3339))
		}
		if !background.Sleep(ctx, wait, nil) {
			return ctx.Err()
		}
	}
}

package api

import (
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/labstack/echo/v4"
)

// minBytesPerSecond is the speed that an upload must keep up.
const minBytesPerSecond = 16 << 10

// endSlowUploads ends a request whose body falls behind [minBytesPerSecond] by more than patience.
func endSlowUploads(patience time.Duration) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			request := c.Request()
			if request.ContentLength == 0 {
				return next(c)
			}
			// This first deadline is for a body that no operation reads, and that the server drains.
			connection := http.NewResponseController(c.Response())
			if err := connection.SetReadDeadline(time.Now().Add(patience)); err != nil {
				// A call from within the process has no connection.
				return next(c)
			}

			// The body is replaced in a copy of the request, as the server goes on using the original.
			request = request.WithContext(request.Context())
			request.Body = &timedBody{
				ReadCloser: request.Body,
				connection: connection,
				patience:   patience,
				timeLeft:   patience,
			}
			c.SetRequest(request)
			return next(c)
		}
	}
}

// uploadTimedOut tells whether [endSlowUploads] has ended a request.
func uploadTimedOut(request *http.Request) bool {
	body, timed := request.Body.(*timedBody)
	return timed && body.timedOut
}

// timedBody is a request's body with a deadline for each read.
// It counts only the time spent waiting for the sender, and not that in which Akin was busy.
type timedBody struct {
	io.ReadCloser
	connection *http.ResponseController
	patience   time.Duration
	// timeLeft is how long the next read may wait. Each byte that arrives adds to it, up to patience.
	timeLeft time.Duration
	ended    bool
	timedOut bool
}

func (b *timedBody) Read(buffer []byte) (int, error) {
	if b.ended {
		// After the body, the server reads the connection itself. It would take a missed deadline for a disconnection.
		return b.ReadCloser.Read(buffer)
	}
	start := time.Now()
	_ = b.connection.SetReadDeadline(start.Add(b.timeLeft))
	n, err := b.ReadCloser.Read(buffer)

	earned := time.Duration(n) * time.Second / minBytesPerSecond
	b.timeLeft = min(b.patience, b.timeLeft-time.Since(start)+earned)
	b.ended = err != nil
	b.timedOut = errors.Is(err, os.ErrDeadlineExceeded)
	return n, err
}

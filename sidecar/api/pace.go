package api

import (
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/labstack/echo/v4"
)

// pace ends a request whose body falls behind [slowestUpload] by more than patience.
func pace(patience time.Duration) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			connection := http.NewResponseController(c.Response())
			// This first deadline is for a body that nobody reads, which the server drains.
			if r := c.Request(); r.ContentLength != 0 && connection.SetReadDeadline(time.Now().Add(patience)) == nil {
				r = r.WithContext(r.Context()) // a copy, as the server goes on using the original
				r.Body = &paced{ReadCloser: r.Body, connection: connection, patience: patience, credit: patience}
				c.SetRequest(r)
			}
			return next(c)
		}
	}
}

// paced counts only the time spent waiting for the sender, not that in which Akin was busy.
type paced struct {
	io.ReadCloser
	connection       *http.ResponseController
	patience, credit time.Duration
	ended, late      bool
}

func (p *paced) Read(buffer []byte) (int, error) {
	if p.ended { // the server now reads the connection itself, and would take a deadline for a hang-up
		return p.ReadCloser.Read(buffer)
	}
	start := time.Now()
	_ = p.connection.SetReadDeadline(start.Add(p.credit))
	n, err := p.ReadCloser.Read(buffer)
	p.credit = min(p.patience, p.credit-time.Since(start)+time.Duration(n)*time.Second/slowestUpload)
	p.ended, p.late = err != nil, errors.Is(err, os.ErrDeadlineExceeded)
	return n, err
}

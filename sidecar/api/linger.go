package api

import (
	"io"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
)

// linger gives a client that is still sending the time to read a refusal, which a connection closed at once would reset.
// net/http does so by itself only on a connection that was to be kept alive, or after a [http.MaxBytesReader] has
// passed its limit. It must come first, as that reader knows only the server's own writer.
func linger(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r, w := c.Request(), c.Response().Writer
		err := next(c)
		if r.Close && r.ContentLength != 0 && (err != nil || c.Response().Status >= http.StatusBadRequest) {
			// A byte of the real body might never come.
			_, _ = io.ReadAll(http.MaxBytesReader(w, io.NopCloser(strings.NewReader("x")), 0))
		}
		return err
	}
}

package api

import (
	"io"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
)

// delayCloseAfterRefusal gives a client that is still sending the time to read an error. If the server closed the
// connection at once, the client would see only that it was reset.
//
// net/http delays the close by itself in two cases: on a connection that was to be kept alive, and after a
// [http.MaxBytesReader] has passed its limit. This middleware brings about the second. It must be the outermost one,
// since that reader recognises only the server's own writer.
func delayCloseAfterRefusal(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		writer := c.Response().Writer
		err := next(c)

		refused := err != nil || c.Response().Status >= http.StatusBadRequest
		if refused && request.Close && request.ContentLength != 0 {
			// The byte that passes the limit is made up, since one of the real body might never come.
			oneByte := io.NopCloser(strings.NewReader("x"))
			_, _ = io.ReadAll(http.MaxBytesReader(writer, oneByte, 0))
		}
		return err
	}
}

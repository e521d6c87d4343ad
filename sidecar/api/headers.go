package api

import (
	"slices"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
)

// preflightSeconds is how long a browser may keep the answer to a CORS preflight request.
const preflightSeconds = 600

// setSecurityHeaders keeps patient data out of caches, and keeps browsers from running any answer as a page or script.
func setSecurityHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		header.Set("Referrer-Policy", "no-referrer")
		// Without this, another host in the same domain could show thumbnails, using the user's cookie.
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		return next(c)
	}
}

// allowOrigins lets the scripts of other origins call with a bearer token. It never lets them use a cookie.
func allowOrigins(origins []string) echo.MiddlewareFunc {
	return middleware.CORSWithConfig(middleware.CORSConfig{
		AllowOriginFunc: func(origin string) (bool, error) { return slices.Contains(origins, origin), nil },
		AllowHeaders:    []string{"Authorization", "Content-Type", "If-Match", QueryHeader},
		ExposeHeaders:   []string{"Retry-After", "ETag", IncompleteHeader},
		MaxAge:          preflightSeconds,
	})
}

package api

import (
	"slices"

	"github.com/labstack/echo/v4"

	"example.com/akin/sidecar/record"
)

// QueryHeader may carry any of a request's query parameters, encoded as in a URL.
// Proxies log URLs, so the page and the command line send the private parameters in it.
const QueryHeader = "Akin-Query"

// IsPrivateParameter tells whether the value of a query parameter may name a patient.
func IsPrivateParameter(name string) bool {
	for _, attribute := range record.HeaderAttributes {
		if attribute.Name == name {
			return attribute.Identifying
		}
	}
	return slices.Contains([]string{"q", "patient", "name", "says", "subject"}, name)
}

// mergeQueryHeader adds the parameters in the [QueryHeader] to those of the URL, before anything reads them.
func mergeQueryHeader(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		if more := request.Header.Get(QueryHeader); more != "" {
			request.URL.RawQuery += "&" + more
		}
		return next(c)
	}
}

package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/colposcopy"
	"example.com/akin/sidecar/pipeline"
	"example.com/akin/sidecar/store"
)

// Problem is the body of every error (RFC 9457).
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements [huma.StatusError].
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements [huma.ContentTypeFilter].
func (*Problem) ContentType(string) string { return "application/problem+json" }

func problemf(status int, format string, args ...any) *Problem {
	return &Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: fmt.Sprintf(format, args...)}
}

// The library's own errors take the same form. A malformed request is a 400, which leaves 422 for an unusable image.
func init() {
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		if status == http.StatusUnprocessableEntity {
			status = http.StatusBadRequest
		}
		var details []string
		for _, cause := range causes {
			if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
				details = append(details, detail.Location+": "+detail.Message)
			}
		}
		return problemf(status, "%s", cmp.Or(strings.Join(details, "; "), message))
	}
}

var statuses = map[error]int{
	store.ErrNotFound:          http.StatusNotFound,
	store.ErrNameTaken:         http.StatusConflict,
	cervigram.ErrMarking:       http.StatusUnprocessableEntity,
	cervigram.ErrQuery:         http.StatusBadRequest,
	colposcopy.ErrNotAuthor:    http.StatusForbidden,
	colposcopy.ErrNotCervigram: http.StatusConflict,
	catalogue.ErrNotRadiograph: http.StatusConflict,
	access.ErrWider:            http.StatusForbidden,
}

// problem gives an error its status. What was not foreseen goes to the log, not to the caller.
func (c *call) problem(ctx context.Context, operation string, err error) *Problem {
	if upload, ok := c.web.Request().Body.(*paced); ok && upload.late {
		return problemf(http.StatusRequestTimeout, "the upload is too slow; see http.upload_patience")
	}
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	if _, ok := errors.AsType[catalogue.Conflict](err); ok {
		return problemf(http.StatusConflict, "%v", err)
	}
	if _, ok := errors.AsType[catalogue.Barred](err); ok {
		p := problemf(http.StatusUnprocessableEntity, "%v", err)
		p.Type = SkippedProblem
		return p
	}
	if _, ok := errors.AsType[pipeline.Unreachable](err); ok {
		return problemf(http.StatusBadGateway, "%v", err)
	}
	for known, status := range statuses {
		if errors.Is(err, known) {
			return problemf(status, "%v", err)
		}
	}
	if ctx.Err() == nil {
		c.Log.Error("a request failed", "operation", operation, "error", err)
	}
	return problemf(http.StatusInternalServerError, "the request failed; Akin's log has the cause")
}

// routingProblem answers for a path or method that no operation has.
func routingProblem(err error, c echo.Context) {
	status := http.StatusInternalServerError
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok {
		status = routing.Code
	}
	if !c.Response().Committed {
		p := problemf(status, "%s; %s/openapi.json lists the operations", http.StatusText(status), Prefix)
		c.Response().Header().Set("Content-Type", p.ContentType(""))
		_ = c.JSON(status, p)
	}
}

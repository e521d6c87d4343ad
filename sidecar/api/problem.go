package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// SkippedProblem is the type of the problem with an upload that is sound, but not for Akin.
const SkippedProblem = "urn:akin:skipped"

// Problem is the body of every error (RFC 9457).
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	Plain  string `json:"plain,omitempty" doc:"The same for a reader, where detail has words that only an operator can use"`

	PossibleKind string `json:"possible_kind,omitempty" doc:"A refused file would be taken with this value of the parameter kind"`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements [huma.StatusError].
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements [huma.ContentTypeFilter].
func (*Problem) ContentType(string) string { return "application/problem+json" }

func problemf(status int, format string, args ...any) *Problem {
	return &Problem{
		Type:   "about:blank",
		Title:  http.StatusText(status),
		Status: status,
		Detail: fmt.Sprintf(format, args...),
	}
}

// skippedProblem returns the problem with a file that is sound, but not for Akin.
func skippedProblem(reason error) *Problem {
	problem := problemf(http.StatusUnprocessableEntity, "%v", reason)
	problem.Type = SkippedProblem
	return problem
}

func init() { huma.NewError = libraryProblem }

// libraryProblem gives huma's own errors the form of a [Problem].
// A malformed request is a 400, which leaves 422 for an unusable image.
func libraryProblem(status int, message string, causes ...error) huma.StatusError {
	if problem, ok := errors.AsType[*Problem](errors.Join(causes...)); ok {
		return problem
	}
	if status == http.StatusUnprocessableEntity {
		status = http.StatusBadRequest
	}
	var details []string
	for _, cause := range causes {
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			details = append(details, detail.Location+": "+detail.Message)
		}
	}
	if len(details) > 0 {
		message = strings.Join(details, "; ")
	}
	return problemf(status, "%s", message)
}

// errorStatus is the HTTP status of an error whose text the caller may read.
type errorStatus struct {
	err    error
	status int
}

// errorStatuses has the errors that belong to no kind of image. Each [kindHandler] lists its own.
var errorStatuses = []errorStatus{
	{record.ErrNotFound, http.StatusNotFound},
	{record.ErrDamaged, http.StatusConflict},
	{access.ErrNameTaken, http.StatusConflict},
	{access.ErrWider, http.StatusForbidden},
	{access.ErrRestoreUnconfirmed, http.StatusForbidden},
}

// problem returns the answer for an error. One that was not foreseen goes to the log, and not to the caller.
func (c *call) problem(ctx context.Context, operationID string, err error) *Problem {
	if uploadTimedOut(c.web.Request()) {
		err = record.WithPlainText(
			problemf(http.StatusRequestTimeout, "the upload is too slow; see http.upload_patience"),
			"the file took too long to arrive; try again",
		)
	}
	foreseen := c.foreseenProblem(err)
	if foreseen == nil {
		if ctx.Err() == nil {
			c.Log.Error("a request failed", "operation", operationID, "error", err)
		}
		foreseen = problemf(http.StatusInternalServerError, "the request failed; Akin's log has the cause")
	}

	// This is a copy, since some problems are shared by all requests.
	problem := *foreseen
	problem.Plain = record.PlainText(err)
	if problem.Plain == "" {
		problem.Plain = plainTextOfStatus(problem.Status)
	}
	return &problem
}

// plainTextOfStatus returns a reader's words for a fault that only an operator can mend, or "" for any other status.
func plainTextOfStatus(status int) string {
	switch {
	case status == http.StatusTooManyRequests:
		return "there have been too many requests; try again in a moment"
	case status == http.StatusBadGateway:
		return "the archive does not answer; try again later"
	case status >= http.StatusInternalServerError:
		return "Akin could not do this; try again, and tell an administrator if this lasts"
	}
	return ""
}

// foreseenProblem returns the answer for an error that the API knows, or nil.
func (s *server) foreseenProblem(err error) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	if fault, ok := errors.AsType[ingest.FaultyDrawing](err); ok {
		return problemf(http.StatusUnprocessableEntity, "%v", fault)
	}
	if hasType[intake.NoSuchFrame](err) {
		return problemf(http.StatusUnprocessableEntity, "%v", err)
	}
	if hasType[record.Overtaken](err) {
		return problemf(http.StatusPreconditionFailed, "%v", err)
	}
	if hasType[record.Conflict](err) {
		return problemf(http.StatusConflict, "%v", err)
	}
	if hasType[record.Blocked](err) {
		return skippedProblem(err)
	}
	if hasType[archive.UnreachableError](err) {
		return problemf(http.StatusBadGateway, "%v", err)
	}

	statuses := errorStatuses
	for _, kind := range record.Kinds {
		statuses = slices.Concat(statuses, s.kinds[kind].errorStatuses)
	}
	for _, known := range statuses {
		if errors.Is(err, known.err) {
			return problemf(known.status, "%v", err)
		}
	}
	return nil
}

// hasType tells whether an error is of a type, or wraps one that is.
func hasType[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}

// answerRoutingError answers for a path or a method that no operation has.
func answerRoutingError(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	status := http.StatusInternalServerError
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok {
		status = routing.Code
	}
	problem := problemf(status, "%s; %s/openapi.json lists the operations", http.StatusText(status), Prefix)
	c.Response().Header().Set("Content-Type", problem.ContentType(""))
	_ = c.JSON(status, problem)
}

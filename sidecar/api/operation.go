package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

// operation describes a route, and who may call it.
type operation struct {
	id string
	// route is the method and the path, as in "GET /healthz".
	route   string
	summary string

	// role is the least that a caller must have. If it is left out, anyone may call.
	role access.Role
	// grant is one that the caller must have, if the operation is of no use without it.
	grant access.Grant
	// wholeInstallation marks an operation that affects every archive. A caller who is confined to some may not call it.
	wholeInstallation bool

	// anyQuery lets unknown query parameters pass, and checks none of the known ones.
	anyQuery bool
	// consumes lists the media types of a body that the operation reads itself, through an [Upload].
	// Any such body may also be sent as application/octet-stream, which every generator of clients knows.
	consumes []string
	// produces lists the media types of an answer that the operation encodes itself.
	produces []string
}

// jsonBody is a request or an answer that has only a body, in JSON.
type jsonBody[T any] struct{ Body T }

// file is an answer that is not JSON.
type file struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

// noInput is the input of an operation that takes nothing.
type noInput struct{}

// State is an answer in one word.
type State struct {
	Status string `json:"status"`
}

// Count is how many things an operation took up.
type Count struct {
	Count int `json:"count"`
}

// handle adds an operation whose result is the body of the answer, in JSON.
func handle[In, Out any](s *server, run func(*call, context.Context, *In) (Out, error), op operation) {
	wrapped := func(c *call, ctx context.Context, in *In) (*jsonBody[Out], error) {
		out, err := run(c, ctx, in)
		return &jsonBody[Out]{Body: out}, err
	}
	handleRaw(s, wrapped, op)
}

// handleRaw adds an operation whose result is the whole answer, with any status and headers.
func handleRaw[In, Out any](s *server, run func(*call, context.Context, *In) (*Out, error), op operation) {
	described := op.describe()
	described.Middlewares = huma.Middlewares{joinRepeatedLists, s.authorizeAndAudit(op)}
	huma.Register(s.api, described, func(ctx context.Context, in *In) (*Out, error) {
		c := ctx.Value(callKey{}).(*call)
		// This runs before the answer is sent, which a caller may be slow to take.
		defer c.runCleanups()
		out, err := run(c, ctx, in)
		if err != nil {
			return nil, c.problem(ctx, op.id, err)
		}
		return out, nil
	})

	// The library would read a body that it knew of at registration, and these operations read their own.
	if _, readsOwnBody := any(new(In)).(ownBodyReader); readsOwnBody {
		description := s.api.OpenAPI()
		mediaTypes := append([]string{mediaBytes}, op.consumes...)
		operationAt(description, described).RequestBody = describeUpload(description.Components.Schemas, mediaTypes)
	}
}

// authorizeAndAudit returns the middleware that every operation runs in. It finds out who calls, and checks their
// rights before anything else of the request is read. It also writes the audit log.
func (s *server) authorizeAndAudit(op operation) func(huma.Context, func(huma.Context)) {
	return func(request huma.Context, next func(huma.Context)) {
		ctx := request.Context()
		c := &call{server: s, web: humaecho.Unwrap(request), audited: map[record.AuditImage]bool{}}
		defer c.endAudit(ctx, op)

		err := c.authorize(ctx, op)
		if err == nil {
			err = c.beginAudit(ctx, op)
		}
		if err != nil {
			problem := c.problem(ctx, op.id, err)
			_ = huma.WriteErr(s.api, request, problem.Status, problem.Detail, problem)
			return
		}
		next(huma.WithValue(request, callKey{}, c))
	}
}

// describe returns the operation as the OpenAPI description has it.
func (op operation) describe() huma.Operation {
	method, route, _ := strings.Cut(op.route, " ")
	described := huma.Operation{
		OperationID:        op.id,
		Method:             method,
		Path:               route,
		Summary:            op.summary,
		SkipValidateParams: op.anyQuery,
		Extensions: map[string]any{
			"x-role":         op.role.String(),
			"x-grant":        op.grant,
			"x-installation": op.wholeInstallation,
		},
	}
	if op.role != access.Anyone {
		described.Security = []map[string][]string{{"token": {}}, {"session": {}}}
	}
	if op.produces != nil {
		described.Responses = map[string]*huma.Response{"200": describeAnswer(op.produces)}
	}
	return described
}

// operationAt returns the description's own copy of an operation that takes a body.
func operationAt(description *huma.OpenAPI, op huma.Operation) *huma.Operation {
	path := description.Paths[op.Path]
	switch op.Method {
	case http.MethodPut:
		return path.Put
	case http.MethodPatch:
		return path.Patch
	}
	return path.Post
}

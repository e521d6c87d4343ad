package api

import (
	"context"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/store"
)

// call is one request.
type call struct {
	*server
	access.Caller
	web echo.Context
	// entry is what the audit log will say of the request.
	entry store.AuditEntry
	noted map[store.AuditImage]bool
	// notable puts the request in the audit log even if it is about no image.
	notable bool
	// authorName is what [call.ownName] has found.
	authorName string
	// held gives back what the operation has taken of the limits on uploads.
	held []func()
}

func (c *call) release() {
	for _, giveBack := range c.held {
		giveBack()
	}
}

type callKey struct{}

// operation describes a route.
type operation struct {
	id      string
	route   string // method and path, as in "GET /healthz"
	role    access.Role
	summary string
	// grant is one that the caller must have, if the operation is of no use without it.
	grant access.Grant
	// installation marks what bears on every archive, and so is not for a caller who is confined to some.
	installation bool
	// anyQuery lets unknown query parameters pass, and checks none.
	anyQuery bool
	// consumes and produces list media types other than JSON.
	consumes, produces []string
}

// body makes a value the body of an answer.
type body[T any] struct{ Body T }

// file is an answer that is not JSON.
type file struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

// none is the input of an operation that takes nothing.
type none struct{}

// handle adds an operation that answers in JSON.
func handle[In, Out any](s *server, op operation, run func(*call, context.Context, *In) (Out, error)) {
	handleRaw(s, op, func(c *call, ctx context.Context, in *In) (*body[Out], error) {
		out, err := run(c, ctx, in)
		return &body[Out]{out}, err
	})
}

// handleRaw adds an operation. The caller's rights are checked before anything else of the request is read.
func handleRaw[In, Out any](s *server, op operation, run func(*call, context.Context, *In) (*Out, error)) {
	method, path, _ := strings.Cut(op.route, " ")
	described := huma.Operation{
		OperationID: op.id, Method: method, Path: path, Summary: op.summary, SkipValidateParams: op.anyQuery,
		Extensions:  map[string]any{"x-role": op.role.String(), "x-grant": op.grant, "x-installation": op.installation},
		Middlewares: huma.Middlewares{s.admit(op)},
	}
	if op.role != access.Anyone {
		described.Security = []map[string][]string{{"token": {}}, {"session": {}}}
	}
	if op.produces != nil {
		described.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: binary(op.produces)}}
	}
	huma.Register(s.api, described, func(ctx context.Context, in *In) (*Out, error) {
		c := ctx.Value(callKey{}).(*call)
		defer c.release() // before the answer is sent, which a caller may be slow to take
		out, err := run(c, ctx, in)
		if err != nil {
			return nil, c.problem(ctx, op.id, err)
		}
		return out, nil
	})
	if op.consumes != nil { // described only now, so that the operation reads its own body
		item := s.api.OpenAPI().Paths[path]
		item.Post.RequestBody = &huma.RequestBody{Required: true, Content: binary(op.consumes)}
	}
}

func binary(mediaTypes []string) map[string]*huma.MediaType {
	content := map[string]*huma.MediaType{}
	for _, name := range mediaTypes {
		content[name] = &huma.MediaType{}
	}
	return content
}

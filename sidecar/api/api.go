// Package api is Akin's HTTP interface. Each operation is a typed function,
// from which its validation and its OpenAPI description follow. The command
// line and the web page use these operations, and nothing else.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/learning"
	"example.com/akin/sidecar/pipeline"
	"example.com/akin/sidecar/version"
)

// Prefix starts the path of every operation but the health checks.
const Prefix = "/api/v1"

// Parts is what the API serves.
type Parts struct {
	Catalogue *catalogue.Catalogue
	Learner   *learning.Learner
	Pipeline  *pipeline.Pipeline
	Gate      *access.Gate
	// Ready returns why the service cannot work yet, or nil.
	Ready func(context.Context) error
	Log   *slog.Logger
}

type server struct {
	Parts
	api huma.API
}

// New returns the handler of all routes.
func New(parts Parts) *echo.Echo {
	router := echo.New()
	router.HTTPErrorHandler = routingProblem
	router.Use(middleware.Recover(), privateHeaders)

	description := huma.DefaultConfig("Akin", version.String())
	description.Info.Description = "Similar cases and IRMA tags for an image archive. Akin supports search and cataloguing; it does not diagnose."
	description.OpenAPIPath, description.DocsPath, description.SchemasPath, description.CreateHooks = "", "", "", nil
	description.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	description.RejectUnknownQueryParameters = true // a misspelt filter must not widen a search
	s := &server{parts, humaecho.New(router, description)}
	s.routes()
	return router
}

// privateHeaders keeps patient data out of caches, and keeps browsers from running any answer.
func privateHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		h := c.Response().Header()
		h.Set("Cache-Control", "no-store")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		h.Set("Referrer-Policy", "no-referrer")
		return next(c)
	}
}

// call is one request by a known caller.
type call struct {
	*server
	access.Caller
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

// handleRaw adds an operation. The caller's role is checked before anything else of the request is read.
func handleRaw[In, Out any](s *server, op operation, run func(*call, context.Context, *In) (*Out, error)) {
	method, path, _ := strings.Cut(op.route, " ")
	described := huma.Operation{
		OperationID: op.id, Method: method, Path: path, Summary: op.summary,
		Extensions:  map[string]any{"x-role": op.role.String()},
		Middlewares: huma.Middlewares{s.admit(op)},
	}
	if op.role != access.Anyone {
		described.Security = []map[string][]string{{"token": {}}}
	}
	if op.produces != nil {
		described.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: binary(op.produces)}}
	}
	huma.Register(s.api, described, func(ctx context.Context, in *In) (*Out, error) {
		out, err := run(ctx.Value(callKey{}).(*call), ctx, in)
		if err != nil {
			return nil, s.problem(ctx, op.id, err)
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

func (s *server) admit(op operation) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		c := &call{server: s}
		if op.role != access.Anyone {
			scheme, token, _ := strings.Cut(ctx.Header("Authorization"), " ")
			var err error
			if c.Caller, err = s.Gate.Identify(ctx.Context(), strings.TrimSpace(token)); err != nil || !strings.EqualFold(scheme, "Bearer") {
				ctx.SetHeader("WWW-Authenticate", `Bearer realm="akin"`)
				_ = huma.WriteErr(s.api, ctx, http.StatusUnauthorized, "send a valid token as `Authorization: Bearer TOKEN`")
				return
			}
			if !c.Has(op.grant) && op.grant != "" || c.Role < op.role || op.installation && c.Archives != nil {
				_ = huma.WriteErr(s.api, ctx, http.StatusForbidden, "this needs other rights")
				return
			}
		}
		next(huma.WithValue(ctx, callKey{}, c))
	}
}

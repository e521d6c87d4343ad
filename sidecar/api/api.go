// Package api is Akin's HTTP interface. Each operation is a typed function,
// from which its validation and its OpenAPI description follow. The command
// line and the web page use these operations, and nothing else.
package api

import (
	"context"
	"log/slog"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/audit"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/learning"
	"example.com/akin/sidecar/pipeline"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/version"
	"example.com/akin/sidecar/web"
)

// Prefix starts the path of every operation but the health checks.
const Prefix = "/api/v1"

// Parts is what the API serves.
type Parts struct {
	Catalogue *catalogue.Catalogue
	Learner   *learning.Learner
	Pipeline  *pipeline.Pipeline
	Gate      *access.Gate
	Audit     *audit.Log
	// Ready returns why the service cannot work yet, or nil.
	Ready func(context.Context) error
	Log   *slog.Logger
}

type server struct {
	Parts
	api    huma.API
	http   *config.HTTP
	limits limits
}

// New returns the handler of all routes.
func New(parts Parts) *echo.Echo {
	cfg := &parts.Catalogue.Config.HTTP
	router := echo.New()
	router.HTTPErrorHandler, router.IPExtractor = routingProblem, callerAddress(cfg.TrustedProxies)
	router.Pre(echo.WrapMiddleware(web.Serve(cfg.FrameAncestors())))
	router.Use(middleware.Recover(), privateHeaders, pace(cfg.UploadPatience.Duration), allowOrigins(cfg.AllowedOrigins))

	description := huma.DefaultConfig("Akin", version.String())
	description.Info.Description = "Similar cases and IRMA tags for an image archive. Akin supports search and cataloguing; it does not diagnose."
	description.OpenAPIPath, description.DocsPath, description.SchemasPath, description.CreateHooks = "", "", "", nil
	description.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	description.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"token": {Type: "http", Scheme: "bearer"}, "session": {Type: "apiKey", In: "cookie", Name: sessionCookie},
	}
	description.RejectUnknownQueryParameters = true // a misspelt filter must not widen a search
	s := &server{Parts: parts, api: humaecho.New(router, description), http: cfg, limits: newLimits(cfg)}
	s.routes()
	s.loginRoutes()
	s.tokenRoutes()
	s.auditRoutes()
	return router
}

// schemaName puts the package before the name of another package's type, since two may share a name.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name := huma.DefaultSchemaNamer(t, hint)
	if from := t.PkgPath(); from != "" && from != reflect.TypeFor[Parts]().PkgPath() {
		return from[strings.LastIndex(from, "/")+1:] + "." + name
	}
	return name
}

// privateHeaders keeps patient data out of caches, and keeps browsers from running any answer.
func privateHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		h := c.Response().Header()
		h.Set("Cache-Control", "no-store")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cross-Origin-Resource-Policy", "same-origin") // or a sibling site could show thumbnails, with the user's cookie
		return next(c)
	}
}

// allowOrigins lets the scripts of other origins call with a bearer token. It never lets them use a cookie.
func allowOrigins(origins []string) echo.MiddlewareFunc {
	return middleware.CORSWithConfig(middleware.CORSConfig{
		AllowOriginFunc: func(origin string) (bool, error) { return slices.Contains(origins, origin), nil },
		AllowHeaders:    []string{"Authorization", "Content-Type"}, ExposeHeaders: []string{"Retry-After"}, MaxAge: 600,
	})
}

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

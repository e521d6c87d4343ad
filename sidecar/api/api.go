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
	router.Pre(linger, echo.WrapMiddleware(web.Serve(cfg.FrameAncestors())))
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
	return router
}

func (s *server) routes() {
	s.statusRoutes()
	s.instanceRoutes()
	s.correctionRoutes()
	s.importRoutes()
	s.cervigramRoutes()
	s.searchRoutes()
	s.modelRoutes()
	s.reportRoutes()
	s.failureRoutes()
	s.archiveRoutes()
	s.forgetRoutes()
	s.termRoutes()
	s.viewerRoutes()
	s.previewRoutes()
	s.metricsRoutes()
	s.stowRoutes()
	s.loginRoutes()
	s.tokenRoutes()
	s.auditRoutes()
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

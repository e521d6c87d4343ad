// Package api is Akin's HTTP interface. The command line and the web page use its operations, and nothing else.
//
// Each operation is a typed function, from which its validation and its OpenAPI description follow. It parses the
// request, calls one of the [Parts], and presents the result. It holds no rule of the domain. The answers have types
// of their own, so that a stored format and the API can each change without the other.
//
// Start at operation.go, which has the steps that every request goes through. What concerns only one kind of image
// is in the files that bear its name, and kinds.go joins those to the rest.
//
// # Adding an operation
//
// State its role, and any grant, in its operation. Look records up through call.listVisible, and show them through
// call.presentSummary, which hides names and feeds the audit log. Pass any other image to call.auditInstances. An
// operation that changes something is not a GET, and needs at least the role annotator. If a message names a command, a
// setting or a decoder's error, give it a second wording for readers with [record.WithPlainText].
//
// The following test calls every operation as each role, and checks each answer and the audit log. It fails on a
// parameter or a body that it cannot fill.
//
//	go test ./sidecar/e2e/access -run NoRoute
package api

import (
	"context"
	"log/slog"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/access/audit"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/cohorts"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/erasure"
	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/radiographs/learning"
	"example.com/akin/sidecar/radiographs/rankings"
	"example.com/akin/sidecar/radiographs/teaching"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/reporttext"
	"example.com/akin/sidecar/routing"
	"example.com/akin/sidecar/web"
)

// Prefix starts the path of every operation but the health checks, the metrics and STOW-RS.
const Prefix = "/api/v1"

// Parts is what the API serves.
type Parts struct {
	Config      *config.Config
	Catalogue   *catalogue.Catalogue
	Radiographs *radiographs.Radiographs
	Cervigrams  *cervigrams.Cervigrams
	Cohorts     *cohorts.Cohorts
	Learner     *learning.Learner
	Rankings    *rankings.Rankings
	Teaching    *teaching.Teaching
	Ingest      *ingest.Ingest
	Outbox      *outbox.Outbox
	Texts       *reporttext.Texts
	Router      *routing.Router
	Eraser      *erasure.Eraser
	Gate        *access.Gate
	Audit       *audit.Log
	// Ready returns why the service cannot work yet, or nil.
	Ready func(context.Context) error
	// Serving tells whether a server is running, be it this process or another node.
	Serving func(context.Context) (bool, error)
	// Faults returns the last error of each activity that is failing for an archive.
	Faults func(context.Context, *archive.Link) (map[string]string, error)
	Log    *slog.Logger
}

// server is what all requests share.
type server struct {
	Parts
	api    huma.API
	kinds  map[record.Kind]kindHandler
	limits limits
}

// New returns the handler of all routes, those of the web page included.
func New(parts Parts) *echo.Echo {
	cfg := &parts.Config.HTTP
	router := echo.New()
	router.HTTPErrorHandler = answerRoutingError
	router.IPExtractor = callerAddress(cfg.TrustedProxies)
	servePage := echo.WrapMiddleware(web.Serve(cfg.FrameAncestors()))
	router.Pre(delayCloseAfterRefusal, mergeQueryHeader, servePage)
	router.Use(
		middleware.Recover(),
		setSecurityHeaders,
		endSlowUploads(cfg.UploadPatience.Duration),
		allowOrigins(cfg.AllowedOrigins),
	)

	s := &server{
		Parts:  parts,
		api:    humaecho.New(router, humaConfig()),
		kinds:  kindHandlers(),
		limits: newLimits(cfg),
	}
	s.addRoutes()
	return router
}

func (s *server) addRoutes() {
	s.healthRoutes()
	s.openAPIRoutes()
	s.statusRoutes()
	s.metricsRoutes()

	s.instanceRoutes()
	s.countRoutes()
	s.changeRoutes()
	s.historyRoutes()
	s.findingsRoutes()
	s.exportRoutes()
	s.cohortRoutes()
	s.searchRoutes()
	s.collectionRoutes()
	s.previewRoutes()
	s.qualityRoutes()
	s.viewerRoutes()
	for _, kind := range record.Kinds {
		s.kinds[kind].addRoutes(s)
	}

	s.importRoutes()
	s.stowRoutes()
	s.backfillRoutes()
	s.reconciliationRoutes()
	s.orphanRoutes()
	s.failureRoutes()
	s.routingRoutes()
	s.forgetRoutes()
	s.restoreRoutes()

	s.loginRoutes()
	s.oidcRoutes()
	s.tokenRoutes()
	s.auditLogRoutes()
}

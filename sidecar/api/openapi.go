package api

import (
	"context"
	"encoding/json"
	"path"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"example.com/akin/sidecar/internal/version"
)

func (s *server) openAPIRoutes() {
	handleRaw(s, (*call).getOpenAPI, operation{
		id:       "describe",
		route:    "GET " + Prefix + "/openapi.json",
		summary:  "Get this description",
		produces: []string{"application/json"},
	})
}

func (c *call) getOpenAPI(context.Context, *noInput) (*file, error) {
	description, err := json.Marshal(c.api.OpenAPI())
	return &file{ContentType: "application/json", Body: description}, err
}

// humaConfig returns the settings of huma, the library that validates the requests and describes the operations.
func humaConfig() huma.Config {
	cfg := huma.DefaultConfig("Akin", version.String())
	cfg.Info.Description = "Similar cases and IRMA tags for an image archive. " +
		"Akin supports search and cataloguing; it does not diagnose."
	cfg.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	cfg.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"token":   {Type: "http", Scheme: "bearer"},
		"session": {Type: "apiKey", In: "cookie", Name: sessionCookie},
	}

	// The library must add no routes of its own, and no links to them in the answers.
	cfg.OpenAPIPath = ""
	cfg.DocsPath = ""
	cfg.SchemasPath = ""
	cfg.CreateHooks = nil

	// A misspelt filter must not widen a search.
	cfg.RejectUnknownQueryParameters = true
	return cfg
}

// publishedNames has the schemas whose names in the OpenAPI description are not those of their Go types.
// The names must not change, since generated clients name their classes after them.
var publishedNames = map[reflect.Type]string{
	reflect.TypeFor[AuditEntry]():     "store.AuditEntry",
	reflect.TypeFor[AuditImage]():     "store.AuditImage",
	reflect.TypeFor[Backfill]():       "pipeline.Backfill",
	reflect.TypeFor[BackfillPlan]():   "pipeline.Plan",
	reflect.TypeFor[Contradiction]():  "header.Contradiction",
	reflect.TypeFor[Erasure]():        "erasure.Erasure",
	reflect.TypeFor[Findings]():       "findings.Findings",
	reflect.TypeFor[ForgetRequest]():  "erasure.Request",
	reflect.TypeFor[Header]():         "header.Facts",
	reflect.TypeFor[Model]():          "store.Model",
	reflect.TypeFor[ModelCheck]():     "store.Check",
	reflect.TypeFor[Reconciliation](): "pipeline.Reconciliation",
}

// schemaName returns the name of a type's schema.
// A type of another package has that package before its name, since two packages may use the same name.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if name, listed := publishedNames[t]; listed {
		return name
	}
	name := huma.DefaultSchemaNamer(t, hint)
	thisPackage := reflect.TypeFor[Parts]().PkgPath()
	if t.PkgPath() == "" || t.PkgPath() == thisPackage {
		return name
	}
	return path.Base(t.PkgPath()) + "." + name
}

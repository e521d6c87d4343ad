package api

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"example.com/akin/sidecar/config"
)

// readDescription decodes the OpenAPI description into a pointer.
func readDescription(t *testing.T, into any) {
	t.Helper()
	answer := httptest.NewRecorder()
	request := httptest.NewRequest(http.MethodGet, Prefix+"/openapi.json", nil)
	New(Parts{Config: config.Default()}).ServeHTTP(answer, request)
	if err := json.Unmarshal(answer.Body.Bytes(), into); err != nil {
		t.Fatal(err)
	}
}

// describedSchemas returns the schemas in the OpenAPI description, by name.
func describedSchemas(t *testing.T) map[string]any {
	t.Helper()
	var description struct {
		Components struct{ Schemas map[string]any }
	}
	readDescription(t, &description)
	return description.Components.Schemas
}

func TestEveryPublishedNameIsInTheDescription(t *testing.T) {
	schemas := describedSchemas(t)
	for _, name := range publishedNames {
		if schemas[name] == nil {
			t.Errorf("there is no schema %s", name)
		}
	}
}

func TestNoStoredTypeIsPartOfTheAPI(t *testing.T) {
	for name := range describedSchemas(t) {
		if strings.HasPrefix(name, "record.") || strings.HasPrefix(name, "ingest.") {
			t.Errorf("%s is a stored format; give the API a type of its own", name)
		}
	}
}

func TestEveryBodyHasASchemaThatAGeneratorCanUse(t *testing.T) {
	type body struct {
		Content map[string]struct{ Schema map[string]any }
	}
	var description struct {
		Paths map[string]map[string]struct {
			RequestBody *body
			Responses   map[string]*body
		}
	}
	readDescription(t, &description)
	for path, operations := range description.Paths {
		for method, op := range operations {
			bodies := slices.Collect(maps.Values(op.Responses))
			if op.RequestBody != nil {
				bodies = append(bodies, op.RequestBody)
				_, takesJSON := op.RequestBody.Content[mediaJSON]
				_, takesBytes := op.RequestBody.Content[mediaBytes]
				if !takesJSON && !takesBytes {
					t.Errorf("%s %s takes neither JSON nor plain bytes", method, path)
				}
			}
			for _, b := range bodies {
				for mediaType, content := range b.Content {
					if len(content.Schema) == 0 {
						t.Errorf("%s %s has no schema for %s", method, path, mediaType)
					}
				}
			}
		}
	}
}

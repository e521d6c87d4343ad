package api

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/akin/sidecar/config"
)

// describedSchemas returns the schemas in the OpenAPI description, by name.
func describedSchemas(t *testing.T) map[string]any {
	t.Helper()
	answer := httptest.NewRecorder()
	request := httptest.NewRequest(http.MethodGet, Prefix+"/openapi.json", nil)
	New(Parts{Config: config.Default()}).ServeHTTP(answer, request)

	var description struct {
		Components struct{ Schemas map[string]any }
	}
	if err := json.Unmarshal(answer.Body.Bytes(), &description); err != nil {
		t.Fatal(err)
	}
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

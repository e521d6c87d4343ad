package api

import (
	"github.com/danielgtaylor/huma/v2"

	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// anyKind is a parameter that names one of [record.Kinds].
type anyKind record.Kind

// Schema implements [huma.SchemaProvider].
func (anyKind) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Enum: kindEnum(record.Kinds)}
}

// declarableKind is a parameter that names a kind which a caller may declare a file to be.
type declarableKind record.Kind

// Schema implements [huma.SchemaProvider].
func (declarableKind) Schema(huma.Registry) *huma.Schema {
	handlers := kindHandlers()
	var declarable []record.Kind
	for _, kind := range record.Kinds {
		if handlers[kind].claim != intake.Unsaid {
			declarable = append(declarable, kind)
		}
	}
	// Without a title, a generator of clients gives this list the same name as that of all kinds in a [Preview].
	return &huma.Schema{Title: "Declared kind", Type: huma.TypeString, Enum: kindEnum(declarable)}
}

// kindEnum returns kinds as the values of a schema's enum.
func kindEnum(kinds []record.Kind) []any {
	var names []any
	for _, kind := range kinds {
		names = append(names, string(kind))
	}
	return names
}

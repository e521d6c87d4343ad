package api

import (
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// This file describes the bodies that the library does not read or write itself. Every media type gets a schema, since
// a generator of clients drops an operation whose body has none.

const (
	mediaJSON  = "application/json"
	mediaForm  = "multipart/form-data"
	mediaBytes = "application/octet-stream"
)

// ownBodyReader is an input that reads the body of the request itself. Every type that embeds [Upload] is one.
type ownBodyReader interface{ readsOwnBody() }

func (*Upload) readsOwnBody() {}

// describeUpload returns the description of a request's body that an [Upload] reads.
func describeUpload(schemas huma.Registry, mediaTypes []string) *huma.RequestBody {
	content := map[string]*huma.MediaType{}
	for _, name := range mediaTypes {
		schema := fileSchema()
		switch name {
		case mediaJSON:
			schema = schemas.Schema(reflect.TypeFor[Parcel](), true, "")
		case mediaForm:
			schema = formSchema()
		}
		content[name] = &huma.MediaType{Schema: schema}
	}
	return &huma.RequestBody{Required: true, Content: content}
}

// describeAnswer returns the description of an answer that an operation encodes itself.
func describeAnswer(mediaTypes []string) *huma.Response {
	content := map[string]*huma.MediaType{}
	for _, name := range mediaTypes {
		schema := fileSchema()
		switch {
		case name == mediaJSON || strings.HasSuffix(name, "+json"):
			schema = &huma.Schema{Type: huma.TypeObject}
		case strings.HasPrefix(name, "text/"):
			schema = &huma.Schema{Type: huma.TypeString}
		}
		content[name] = &huma.MediaType{Schema: schema}
	}
	return &huma.Response{Description: "OK", Content: content}
}

func fileSchema() *huma.Schema { return &huma.Schema{Type: huma.TypeString, Format: "binary"} }

// formSchema describes the parts that [Parcel.readForm] takes.
func formSchema() *huma.Schema {
	return objectOf(map[string]*huma.Schema{
		"image":            fileSchema(),
		"marking":          {Type: huma.TypeString, Description: "The outlines, as JSON"},
		"sop_instance_uid": {Type: huma.TypeString},
		"held_by":          {Type: huma.TypeString},
		"words":            {Type: huma.TypeString},
	})
}

// TransformSchema implements [huma.SchemaTransformer]. It gives the marking the schema of [Outlines].
func (Parcel) TransformSchema(schemas huma.Registry, schema *huma.Schema) *huma.Schema {
	schema.Properties["marking"] = Outlines{}.Schema(schemas)
	return schema
}

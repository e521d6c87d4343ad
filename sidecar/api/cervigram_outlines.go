package api

import (
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"

	"example.com/akin/features/cervigram"
)

// Outlines is the JSON form of what a person draws on a cervigram.
type Outlines struct{ cervigram.Marking }

// UnmarshalJSON refuses unknown fields.
func (o *Outlines) UnmarshalJSON(data []byte) (err error) {
	o.Marking, err = cervigram.ParseMarking(data)
	return err
}

// Schema implements [huma.SchemaProvider].
// It requires no field, since the marking's own checks say better what is wrong.
func (Outlines) Schema(huma.Registry) *huma.Schema {
	point := arrayOf(&huma.Schema{Type: huma.TypeNumber})
	point.Description = "[x, y] in the original image's pixels, y down"
	polygon := arrayOf(point)
	region := objectOf(map[string]*huma.Schema{
		"type":    {Type: huma.TypeString},
		"polygon": polygon,
		"holes":   arrayOf(polygon),
	})
	return objectOf(map[string]*huma.Schema{
		"os":           point,
		"axis_degrees": {Type: huma.TypeNumber, Description: "Turns 12 o'clock clockwise from straight up"},
		"cervix":       polygon,
		"regions":      arrayOf(region),
	})
}

func arrayOf(items *huma.Schema) *huma.Schema {
	return &huma.Schema{Type: huma.TypeArray, Items: items, Nullable: true}
}

func objectOf(properties map[string]*huma.Schema) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, Properties: properties}
}

// parseOutlines reads the marking in an upload. It returns nil if there is none.
func parseOutlines(data json.RawMessage) (*cervigram.Marking, error) {
	if data == nil || string(data) == "null" {
		return nil, nil
	}
	marking, err := cervigram.ParseMarking(data)
	if err != nil {
		return nil, err
	}
	return &marking, nil
}

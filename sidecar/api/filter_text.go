package api

import (
	"net/http"
	"strings"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

// Reading is one way to understand the parameter q. It is the name of the parameter that q then stands for.
type Reading string

// readings lists the ways to understand the parameter q, in the order in which they are tried.
var readings = []struct {
	name      Reading
	parameter func(*Filters) *string
}{
	{"patient", func(in *Filters) *string { return &in.Patient }},
	{"accession", func(in *Filters) *string { return &in.Accession }},
	{"study", func(in *Filters) *string { return &in.Study }},
	{"shows", func(in *Filters) *string { return &in.Shows }},
	{"name", func(in *Filters) *string { return &in.Name }},
}

// readText replaces the parameter q by the parameter that it stands for. It returns every reading that finds an image
// in the scope, and uses the first. So an image that the caller may not see never decides how the text is read.
func (c *call) readText(in Filters, scope record.Filter) (Filters, []Reading, error) {
	text := strings.TrimSpace(in.Text)
	if text == "" {
		return in, nil, nil
	}

	var found []Reading
	chosen := readings[0]
	for _, reading := range readings {
		if reading.name == "name" && !c.Has(access.Names) {
			continue
		}
		var alone Filters
		*reading.parameter(&alone) = text
		filter, err := c.parseWithin(alone, scope)
		if err != nil {
			// The text does not have the form of this parameter.
			continue
		}
		images, err := c.listVisible(c.web.Request().Context(), record.Selection{Filter: filter}, 1)
		if err != nil {
			return in, nil, err
		}
		if len(images) == 0 {
			continue
		}
		if found == nil {
			chosen = reading
		}
		found = append(found, reading.name)
	}

	parameter := chosen.parameter(&in)
	if *parameter != "" && found != nil {
		return in, nil, problemf(http.StatusBadRequest, "q is read as %s, which is given too; leave one out", chosen.name)
	}
	*parameter = text
	return in, found, nil
}

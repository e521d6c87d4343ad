package api

import (
	"context"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/access"
)

func (s *server) termRoutes() {
	handle(s, operation{id: "list-terms", route: "GET " + Prefix + "/irma/terms", role: access.Reader,
		summary: "List the terms of the four IRMA axes"}, (*call).listTerms)
}

// Terms are those of the hierarchy in use, axis by axis, each before those below it.
type Terms struct {
	Terms []Term `json:"terms"`
}

// Term is a node in the tree of an axis.
type Term struct {
	Axis    string `json:"axis" enum:"technique,direction,anatomy,biosystem"`
	Prefix  string `json:"prefix" doc:"For a filter, which then takes in the terms below"`
	Code    string `json:"code" doc:"For a correction: the prefix, filled up with 0"`
	Meaning string `json:"meaning"`
}

func (c *call) listTerms(context.Context, *none) (out Terms, _ error) {
	words := c.Catalogue.Hierarchy
	for _, axis := range irma.Axes {
		for _, prefix := range append(words.Terms(axis), "0") {
			code := prefix + strings.Repeat("0", axis.Len()-len(prefix))
			out.Terms = append(out.Terms, Term{axis.String(), prefix, code, words.Meaning(axis, code)})
		}
	}
	return out, nil
}

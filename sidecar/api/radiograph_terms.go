package api

import (
	"context"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/access"
)

// unspecifiedTerm is the digit by which an IRMA code says that a position is not specified.
const unspecifiedTerm = "0"

func (s *server) termRoutes() {
	handle(s, (*call).listTerms, operation{
		id:      "list-terms",
		route:   "GET " + Prefix + "/irma/terms",
		summary: "List the terms of the four IRMA axes",
		role:    access.Reader,
	})
}

// Terms are those of the hierarchy in use, axis by axis. Each comes before those below it.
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

func (c *call) listTerms(context.Context, *noInput) (Terms, error) {
	hierarchy := c.Radiographs.Hierarchy()
	var terms []Term
	for _, axis := range irma.Axes {
		for _, prefix := range append(hierarchy.Terms(axis), unspecifiedTerm) {
			code := prefix + strings.Repeat(unspecifiedTerm, axis.Len()-len(prefix))
			meaning := hierarchy.Meaning(axis, code)
			terms = append(terms, Term{Axis: axis.String(), Prefix: prefix, Code: code, Meaning: meaning})
		}
	}
	return Terms{Terms: terms}, nil
}

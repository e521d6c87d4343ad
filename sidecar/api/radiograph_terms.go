package api

import (
	"context"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/radiographs/header/vocabulary"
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
	// A search box asks at every key, so words that are not understood are no failure of the request.
	Problem string `json:"problem,omitempty" doc:"Why the words name no term"`

	Understood bool `json:"understood,omitempty" doc:"The words are known, and the problem is that no code can state them"`
}

// Term is a node in the tree of an axis.
type Term struct {
	Axis    string `json:"axis" enum:"technique,direction,anatomy,biosystem"`
	Prefix  string `json:"prefix" doc:"For a filter, which then takes in the terms below"`
	Code    string `json:"code" doc:"For a correction: the prefix, filled up with 0"`
	Meaning string `json:"meaning"`
}

type termsInput struct {
	Words string `query:"words" doc:"Only the terms that these words name, such as left knee lateral: one for each axis, or none if the words are not understood. Their codes have * for what the words leave open."`
}

func (c *call) listTerms(_ context.Context, in *termsInput) (Terms, error) {
	if in.Words != "" {
		return c.termsNamedBy(in.Words), nil
	}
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

// termsNamedBy returns the body part and the view that some words name.
func (c *call) termsNamedBy(words string) Terms {
	named := Terms{Terms: []Term{}}
	code, err := c.Radiographs.Vocabulary().Code(words)
	if err != nil {
		named.Problem = err.Error()
		named.Understood = hasType[vocabulary.UnstatableSide](err)
		return named
	}
	for _, axis := range []irma.Axis{irma.Anatomy, irma.Direction} {
		if code.Stated(axis) == "" {
			continue
		}
		named.Terms = append(named.Terms, Term{
			Axis:    axis.String(),
			Prefix:  strings.TrimRight(code.Stated(axis), unspecifiedTerm),
			Code:    code.Axis(axis),
			Meaning: c.Radiographs.Hierarchy().Meaning(axis, code.Axis(axis)),
		})
	}
	return named
}

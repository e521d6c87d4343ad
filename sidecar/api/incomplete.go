package api

import "example.com/akin/sidecar/record"

// IncompleteHeader is "true" in an answer that may lack images, because an earlier version stored them and they are not
// yet filled for its filter. It is a header so that a table or a stream can say so too.
const IncompleteHeader = "Akin-Incomplete"

// warnIfUnfilled marks the answer as incomplete if any image of a filter's kinds and archives is not filled yet.
// Call it before reading the images, so that an answer never passes for whole because the filling ended just after it.
func (c *call) warnIfUnfilled(filter record.Filter) (err error) {
	c.incomplete, err = c.Catalogue.HasUnfilled(c.web.Request().Context(), filter)
	if c.incomplete {
		c.web.Response().Header().Set(IncompleteHeader, "true")
	}
	return err
}

package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/access"
)

func (s *server) correctionRoutes() {
	handle(s, operation{id: "correct", route: "PUT " + instancePath + "/correction", role: access.Annotator,
		summary: "Give an image a person's code, and report it"}, (*call).correct)
}

// Correction is a person's code for an image.
type Correction struct {
	Code string `json:"code" doc:"A whole IRMA code. Any axis may end in *."`
	By   string `json:"by,omitempty" maxLength:"64" pattern:"^[^\\\\\\x00-\\x1f]*$" doc:"Whom the report names, if not the caller. Only an administrator may set it."`
}

type correctionInput struct {
	Named
	Body Correction
}

func (c *call) correct(ctx context.Context, in *correctionInput) (*Record, error) {
	code, err := irma.ParseCode(in.Body.Code)
	if err == nil {
		_, err = c.Catalogue.Hierarchy.Error(code, code) // a slip of the keys must not reach a patient's record
	}
	if err != nil {
		return nil, problemf(http.StatusBadRequest, "code: %v", err)
	}
	if in.Body.By != "" && c.Role < access.Admin {
		return nil, problemf(http.StatusForbidden, "only an administrator may correct in another's name")
	}
	i, err := c.findOne(ctx, in.Named)
	if err == nil {
		i, err = c.Catalogue.Correct(ctx, i, code, cmp.Or(strings.TrimSpace(in.Body.By), c.Name))
	}
	if err != nil {
		return nil, err
	}
	return c.fullRecord(ctx, i)
}

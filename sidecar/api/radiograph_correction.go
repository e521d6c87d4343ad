package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

func (s *server) correctionRoutes() {
	handle(s, (*call).correct, operation{
		id:      "correct",
		route:   "PUT " + instancePath + "/correction",
		summary: "Give an image a person's code, and report it",
		role:    access.Annotator,
	})
	handle(s, (*call).withdrawCorrection, operation{
		id:      "withdraw-correction",
		route:   "DELETE " + instancePath + "/correction",
		summary: "Take back an image's correction, and supersede its report",
		role:    access.Annotator,
	})
}

// Correction is a person's code for an image.
type Correction struct {
	Code string `json:"code" doc:"A whole IRMA code, in which any axis may end in *, or words such as left knee lateral"`
	By   string `json:"by,omitempty" maxLength:"64" pattern:"^[^\\\\\\x00-\\x1f]*$" doc:"Whom the report names, if not the caller. Only an administrator may set it."`
}

type correctionInput struct {
	NamedImage
	Conditional
	Body Correction
}

func (c *call) correct(ctx context.Context, in *correctionInput) (*Record, error) {
	code, err := c.Radiographs.ParseCorrection(in.Body.Code)
	if err != nil {
		return nil, problemf(http.StatusBadRequest, "code: %v", err)
	}
	if in.Body.By != "" && c.Role < access.Admin {
		return nil, problemf(http.StatusForbidden, "only an administrator may correct in another's name")
	}
	by := cmp.Or(strings.TrimSpace(in.Body.By), c.Name)
	return c.changeImage(ctx, in.NamedImage, func(i *record.Instance) (*record.Instance, error) {
		return c.Radiographs.Correct(ctx, i, code, c.editor(by, in.Conditional))
	})
}

type withdrawCorrectionInput struct {
	NamedImage
	Conditional
}

func (c *call) withdrawCorrection(ctx context.Context, in *withdrawCorrectionInput) (*Record, error) {
	return c.changeImage(ctx, in.NamedImage, func(i *record.Instance) (*record.Instance, error) {
		return c.Radiographs.WithdrawCorrection(ctx, i, c.editor(c.Name, in.Conditional))
	})
}

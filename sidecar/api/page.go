package api

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/evaluation"
	"example.com/akin/sidecar/intake"
)

// pageRoutes are the operations that serve a user interface.
func (s *server) pageRoutes() {
	handle(s, operation{id: "list-terms", route: "GET " + Prefix + "/irma/terms", role: access.Reader,
		summary: "List the terms of the four IRMA axes"}, (*call).listTerms)
	handle(s, operation{id: "list-viewers", route: "GET " + Prefix + "/viewers", role: access.Reader,
		summary: "Tell where each archive's studies can be viewed"}, (*call).listViewers)
	handleClinical(s, operation{id: "preview", route: "POST " + Prefix + "/preview", role: access.Reader,
		summary: "Show an uploaded image as Akin sees it; nothing is stored", consumes: imageTypes}, (*call).preview)
	handle(s, operation{id: "get-evaluation", route: "GET " + Prefix + "/models/{version}/evaluation", role: access.Admin, installation: true,
		summary: "Get how a version fared on held-out patients, against their labels"},
		func(c *call, ctx context.Context, in *versionInput) (*evaluation.Report, error) {
			return c.Learner.Evaluation(ctx, in.Version)
		})
	handleRaw(s, operation{id: "export-instances", route: "GET " + Prefix + "/instances.csv", role: access.Reader,
		summary: "List the indexed images as a table for a spreadsheet", produces: []string{"text/csv"}}, (*call).exportInstances)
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

// Viewers are the site's own.
type Viewers struct {
	URLs map[string]string `json:"urls" doc:"By archive. {study}, {series} and {instance} stand for UIDs."`
}

func (c *call) listViewers(context.Context, *none) (Viewers, error) {
	urls := map[string]string{}
	for name, archive := range c.Catalogue.Config.Archives {
		if c.Sees(name) && archive.ViewerURL != "" {
			urls[name] = string(archive.ViewerURL)
		}
	}
	return Viewers{urls}, nil
}

// Preview is a file in a form that a browser can show.
type Preview struct {
	Kind    string `json:"kind" enum:"radiograph,cervigram"`
	Rows    int    `json:"rows"`
	Columns int    `json:"columns" doc:"Of the original"`
	PNG     []byte `json:"png" doc:"The reduced working copy"`
}

type previewInput struct {
	Upload
	Claim
}

func (c *call) preview(ctx context.Context, in *previewInput) (*Preview, error) {
	sent, err := c.receive(ctx, &in.Upload)
	if err != nil {
		return nil, err
	}
	img, _, err := c.claimed(sent, in.Claim, intake.Guess)
	if err != nil {
		return nil, err
	}
	var picture image.Image = img.WorkingCopy
	if img.Kind == intake.Cervigram {
		picture = img.Photograph
	}
	var encoded bytes.Buffer
	err = png.Encode(&encoded, picture)
	return &Preview{img.Kind, img.Size().Y, img.Size().X, encoded.Bytes()}, err
}

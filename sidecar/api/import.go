package api

import (
	"context"
	"net/http"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/intake"
)

func (s *server) importRoutes() {
	handle(s, (*call).importFile, operation{
		id:       "import",
		route:    "POST " + Prefix + "/import",
		summary:  "Index a file that no archive holds",
		role:     access.Admin,
		consumes: uploadTypes,
	})
}

// Imported is what became of a file.
type Imported struct {
	Effect string `json:"effect" enum:"added,replaced,unchanged,marking" doc:"marking is for an object that marks a cervigram, imported before or after it"`
	Summary
}

type importInput struct {
	Upload
	DeclaredKind
	NamedAuthor
	Name string `query:"name" maxLength:"1024" doc:"The file's name, to show with results"`
}

func (c *call) importFile(ctx context.Context, in *importInput) (*Imported, error) {
	if !c.Sees(config.Imported) {
		return nil, problemf(http.StatusForbidden, "the token's archives do not include %q", config.Imported)
	}
	sent, err := c.receive(ctx, &in.Upload)
	if err != nil {
		return nil, err
	}
	claim := c.declaredClaim(in.DeclaredKind, sent, intake.Unsaid)
	content, readErr := c.Ingest.ReadFile(ctx, sent.Image, claim)
	if content.Draws {
		return c.importDrawings(ctx, content, readErr)
	}

	// A fault of the request is told before one of the file.
	stage, err := parseOptionalStage(in.TakenAt)
	if err != nil {
		return nil, err
	}
	if err := sent.requireOnlyFile(); err != nil {
		return nil, err
	}
	if readErr != nil {
		return nil, unusableFile(readErr)
	}
	if err := c.authorizeKind(content.Image.Kind); err != nil {
		return nil, err
	}
	extras := cervigramExtras{stage: stage, outlines: sent.outlines}
	if err := c.prepareExtras(ctx, &extras, content.Image, in.NamedAuthor); err != nil {
		return nil, err
	}

	i, effect, err := c.Ingest.Import(ctx, content, in.Name)
	if err != nil {
		return nil, err
	}
	if err := c.saveExtras(ctx, extras, i); err != nil {
		return nil, err
	}
	return &Imported{Effect: string(effect), Summary: c.presentSummary(i)}, nil
}

package api

import (
	"context"
	"net/http"
	"strings"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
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

	IsCopy    bool   `json:"is_copy,omitempty" doc:"Another file with the same picture has been imported for another patient or visit"`
	KeptApart string `json:"kept_apart,omitempty" doc:"A finding in which the picture differs from its visit. It is an examination of its own until they agree and it is imported again."`
}

// Filing has the parameters that say whose an imported file is, as far as the file does not.
type Filing struct {
	Patient string `query:"patient" doc:"The patient's ID. What is left out stays as an earlier import gave it."`
	Visit   string `query:"visit" doc:"A name or number that the pictures of one of the patient's examinations share. By default those of one date are a visit."`
	Date    string `query:"date" doc:"The date of the visit, YYYY-MM-DD"`
}

func (in Filing) parse() (record.Filing, error) {
	date, err := parseDate("date", in.Date)
	if err != nil {
		return record.Filing{}, err
	}
	filing := record.Filing{PatientID: strings.TrimSpace(in.Patient), Visit: strings.TrimSpace(in.Visit), Date: date}
	if err := filing.Check(); err != nil {
		return record.Filing{}, problemf(http.StatusBadRequest, "%v", err)
	}
	return filing, nil
}

type importInput struct {
	Upload
	DeclaredKind
	NamedAuthor
	Filing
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
	filing, err := in.parse()
	if err != nil {
		return nil, err
	}
	if err := sent.requireOnlyFile(); err != nil {
		return nil, err
	}
	if readErr != nil {
		return nil, unusableFile(readErr)
	}
	if err := c.authorizeImport(ctx, content.Image); err != nil {
		return nil, err
	}
	if err := catalogue.CheckFiling(content.Image, filing); err != nil {
		return nil, err
	}
	extras := cervigramExtras{stage: stage, outlines: sent.outlines}
	if err := extras.prepareFrame(content.Image, sent.Image, in.Frame); err != nil {
		return nil, unusableFile(err)
	}
	if err := c.prepareExtras(ctx, &extras, content.Image, in.NamedAuthor); err != nil {
		return nil, err
	}

	imported, err := c.Ingest.ImportImage(ctx, content, in.Name, filing)
	if err != nil {
		return nil, err
	}
	if extras.frame != nil {
		by := c.editor(c.Name, Conditional{})
		if err := c.Ingest.ChooseImportedFrame(ctx, &imported, sent.Image, extras.frame, by); err != nil {
			return nil, err
		}
	}
	if err := c.saveExtras(ctx, extras, imported.Record); err != nil {
		return nil, err
	}
	return &Imported{
		Effect:    string(imported.Effect),
		Summary:   c.presentSummary(imported.Record),
		IsCopy:    imported.IsCopy,
		KeptApart: imported.KeptApart,
	}, nil
}

// authorizeImport returns an error unless the caller may see an image, and every image that it could replace.
func (c *call) authorizeImport(ctx context.Context, img *record.Image) error {
	if err := c.authorizeKind(img.Kind); err != nil {
		return err
	}
	stored, err := c.Catalogue.ImportedRecordsOf(ctx, img)
	if err != nil {
		return err
	}
	for _, i := range stored {
		if !c.SeesKind(i.Kind) {
			return record.Conflict("another object is imported under the file's UID, and this token may not replace it")
		}
	}
	return nil
}

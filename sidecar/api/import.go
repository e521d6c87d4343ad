package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr/graphic"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/colposcopy"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

func (s *server) importRoutes() {
	handle(s, operation{id: "import", route: "POST " + Prefix + "/import", role: access.Admin,
		summary: "Index a file that no archive holds", consumes: imageTypes}, (*call).importFile)
}

type importInput struct {
	Upload
	Claim
	Author
	Name string `query:"name" maxLength:"1024" doc:"The file's name, to show with results"`
}

// Imported is what became of a file.
type Imported struct {
	Effect string `json:"effect" enum:"added,replaced,unchanged,marking" doc:"marking is for an object that marks a cervigram, imported before or after it"`
	Summary
}

func (c *call) importFile(ctx context.Context, in *importInput) (*Imported, error) {
	if !c.Sees(config.Imported) {
		return nil, problemf(http.StatusForbidden, "the token's archives do not include %q", config.Imported)
	}
	sent, err := c.receive(ctx, &in.Upload)
	if err != nil {
		return nil, err
	}
	if object, err := dicomio.Parse(sent.Image); err == nil && graphic.Reads(intake.Name(object.Dataset).SOPClassUID) {
		return c.importDrawings(ctx, object)
	}
	img, stage, err := c.claimed(sent, in.Claim, intake.Unsaid)
	if err == nil && sent.marking != nil { // so that a faulty marking imports nothing
		err = colposcopy.Normal(*sent.marking).Validate(img.Size())
	}
	var author string
	if err == nil && sent.marking != nil {
		author, err = c.author(ctx, in.Author)
	}
	if err != nil {
		return nil, err
	}
	i, effect, err := c.clinic().Add(ctx, img, catalogue.Origin{Archive: config.Imported, Source: in.Name})
	if err == nil && stage != nil {
		err = c.clinic().SetStage(ctx, i, *stage, c.Name)
	}
	if err == nil && sent.marking != nil {
		err = c.clinic().Mark(ctx, i, *sent.marking, author)
	}
	if err != nil {
		return nil, err
	}
	return &Imported{string(effect), c.summary(i)}, nil
}

func (c *call) importDrawings(ctx context.Context, object *dicomio.Object) (*Imported, error) {
	if !c.SeesKind(intake.Cervigram) {
		return nil, unusable(intake.ErrMarksNothing)
	}
	name := intake.Name(object.Dataset)
	c.note(store.AuditImage{
		Archive: config.Imported, Kind: intake.Cervigram, SOPInstanceUID: name.SOPInstanceUID, PatientID: object.Text(tag.PatientID),
		Issuer: catalogue.Issuer(c.Catalogue.Config, config.Imported, object.Text(tag.IssuerOfPatientID)),
	})
	drawings, err := c.clinic().Drawings(ctx, config.Imported, object)
	if err == nil && !dicomio.ValidUID(name.SOPInstanceUID) {
		err = errors.New("the object has no SOP Instance UID")
	}
	if err != nil {
		return nil, unusable(err)
	}
	if err := c.clinic().Draw(ctx, drawings, catalogue.Origin{Archive: config.Imported}); err != nil {
		return nil, err
	}
	faults, err := c.Catalogue.Store.Refusals(ctx, store.RefusalSelection{Archives: only(config.Imported), Subject: name.SOPInstanceUID}, 1)
	if len(faults) > 0 { // the caller hears of it, so it need not stay among the failures
		return nil, errors.Join(unusable(errors.New(faults[0].Cause)), c.clinic().Erase(ctx, config.Imported, name.SOPInstanceUID))
	}
	return &Imported{"marking", Summary{
		Archive: config.Imported, SOPInstanceUID: name.SOPInstanceUID, SeriesInstanceUID: name.SeriesInstanceUID, StudyInstanceUID: name.StudyInstanceUID,
	}}, err
}

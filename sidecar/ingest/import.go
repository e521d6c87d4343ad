package ingest

import (
	"context"
	"errors"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// FaultyDrawing is the error of an imported object whose drawing does not fit its image.
type FaultyDrawing string

func (f FaultyDrawing) Error() string { return string(f) }

// ReadFile reads a file that a person hands over, to import it. The error says why the file is of no use.
// The content is never nil, so that the caller can tell even then which object it was.
func (in *Ingest) ReadFile(ctx context.Context, data []byte, claim intake.Claim) (*Content, error) {
	defer intake.ReserveInflation(data)()
	content := new(Content)
	object, err := dicomio.Parse(data)
	if err == nil {
		content = in.identify(config.Imported, object)
	}
	decode := func() (*record.Image, error) { return in.parts.Config.Intake.FromUser(data, claim) }
	if err := in.read(ctx, config.Imported, content, object, decode); err != nil {
		return content, err
	}
	if content.Draws && !dicomio.SafeUID(content.SOPInstanceUID) {
		return content, errors.New("the object has no SOP Instance UID")
	}
	return content, nil
}

// Imported is what became of an imported image.
type Imported struct {
	Record *record.Instance
	Effect catalogue.Effect
	catalogue.Placement
}

// ImportImage adds the image of a file that no archive holds, under the patient and the visit that a person gives.
func (in *Ingest) ImportImage(
	ctx context.Context, content *Content, fileName string, filing record.Filing,
) (imported Imported, err error) {
	origin := catalogue.Origin{Archive: config.Imported, Source: fileName}
	add := func(ctx context.Context) (err error) {
		imported.Record, imported.Effect, err = in.admit(ctx, content, origin)
		return err
	}
	placement, err := in.parts.Catalogue.File(ctx, content.Image, fileName, filing, add)
	imported.Placement = placement
	return imported, err
}

// ImportDrawings adds the drawings of a file that no archive holds. No file name is kept of them.
func (in *Ingest) ImportDrawings(ctx context.Context, content *Content) error {
	origin := catalogue.Origin{Archive: config.Imported}
	if _, _, err := in.admit(ctx, content, origin); err != nil {
		return err
	}

	// The person hears of a faulty drawing at once, so it need not stay among the failures.
	fault, err := in.refusal(ctx, config.Imported, content.SOPInstanceUID)
	if fault == nil {
		return err
	}
	return errors.Join(
		FaultyDrawing(fault.Cause),
		in.parts.Drawings.SetDrawings(ctx, origin, fault.Subject, nil),
	)
}

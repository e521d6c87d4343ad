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

// ReadFile reads a file that a person hands over, for [Ingest.Import]. The error says why the file is of no use.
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

// Import adds the content of a file that no archive holds. The record is nil for drawings.
func (in *Ingest) Import(
	ctx context.Context,
	content *Content,
	fileName string,
) (*record.Instance, catalogue.Effect, error) {
	origin := catalogue.Origin{Archive: config.Imported, Source: fileName}
	i, effect, err := in.admit(ctx, content, origin)
	if err != nil || !content.Draws {
		return i, effect, err
	}

	// The person hears of a faulty drawing at once, so it need not stay among the failures.
	fault, err := in.refusal(ctx, config.Imported, content.SOPInstanceUID)
	if fault == nil {
		return nil, "", err
	}
	return nil, "", errors.Join(
		FaultyDrawing(fault.Cause),
		in.parts.Drawings.SetDrawings(ctx, origin, fault.Subject, nil),
	)
}

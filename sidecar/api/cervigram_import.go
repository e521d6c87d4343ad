package api

import (
	"context"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// cervigramExtras is what a caller may send along with a cervigram to import. It is empty for any other image.
type cervigramExtras struct {
	stage    *cervigram.Stage
	outlines *cervigram.Marking
	// author is whose marking the outlines are.
	author record.Editor
	// frame is the one to show from now on. It is nil if the image shows the right one already.
	frame *record.Image
}

// prepareFrame decodes the frame that the caller wants, which is 0 if they name none.
// A stage or a marking that comes without a frame is of the first, whichever the image has shown so far.
func (extras *cervigramExtras) prepareFrame(img *record.Image, file []byte, wanted int) error {
	if extras.stage != nil || extras.outlines != nil {
		wanted = max(wanted, record.FirstFrame)
	}
	defer intake.ReserveInflation(file)()
	frame, err := intake.FrameOfFile(img, file, wanted)
	if frame != img {
		extras.frame = frame
	}
	return err
}

// prepareExtras checks the marking and finds its author.
// It runs before the import, so that a request with a faulty marking imports nothing.
func (c *call) prepareExtras(ctx context.Context, extras *cervigramExtras, img *record.Image, as NamedAuthor) error {
	if extras.outlines == nil {
		return nil
	}
	upright, err := c.Cervigrams.OnUprightPicture(ctx, img, *extras.outlines)
	if err != nil {
		return err
	}
	if err := cervigrams.Normalise(upright).Validate(img.Size()); err != nil {
		return err
	}
	extras.outlines = &upright
	extras.author, err = c.editorFor(ctx, as, Conditional{})
	return err
}

// saveExtras gives an imported image its stage and its marking.
func (c *call) saveExtras(ctx context.Context, extras cervigramExtras, i *record.Instance) error {
	if extras.stage != nil {
		if err := c.Cervigrams.ImportStage(ctx, i, *extras.stage, c.editor(c.Name, Conditional{})); err != nil {
			return err
		}
	}
	if extras.outlines == nil {
		return nil
	}
	_, err := c.Cervigrams.ImportMarking(ctx, i, *extras.outlines, extras.author)
	return err
}

// importDrawings imports an object that marks cervigrams. It takes both results of [ingest.Ingest.ReadFile], since
// the audit log names even an object that could not be read.
func (c *call) importDrawings(ctx context.Context, content *ingest.Content, readErr error) (*Imported, error) {
	if !c.SeesKind(record.Cervigram) {
		// The answer must not reveal whether the images that the object marks are cervigrams.
		return nil, unusableFile(intake.ErrMarksNothing)
	}
	c.auditImage(record.AuditImage{
		Archive:        config.Imported,
		Kind:           record.Cervigram,
		Issuer:         content.Patient.Issuer,
		PatientID:      content.Patient.ID,
		SOPInstanceUID: content.SOPInstanceUID,
	})
	if readErr != nil {
		return nil, unusableFile(readErr)
	}

	if err := c.Ingest.ImportDrawings(ctx, content); err != nil {
		return nil, err
	}
	summary := Summary{
		Archive:           config.Imported,
		SOPInstanceUID:    content.SOPInstanceUID,
		SeriesInstanceUID: content.SeriesInstanceUID,
		StudyInstanceUID:  content.StudyInstanceUID,
	}
	return &Imported{Effect: "marking", Summary: summary}, nil
}

package ingest

import (
	"context"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr/graphic"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// Content is what a file or an object has for Akin: an image, or drawings on other images.
type Content struct {
	// Instance and Patient say which object it is. They are set for any DICOM object, even one of no use.
	event.Instance
	Patient record.Patient
	// Draws tells that the object is of a SOP class that draws on images, and is not one itself.
	Draws bool

	Image    *record.Image
	Drawings []*record.Drawing
}

// PatientKey returns the key of the object's patient.
func (c *Content) PatientKey() string { return c.Patient.Key(c.StudyInstanceUID) }

// identify returns a content with only the names of a DICOM object.
func (in *Ingest) identify(archive string, object *dicomio.Object) *Content {
	name := intake.Name(object.Dataset)
	return &Content{
		Instance: name,
		Patient:  in.parts.Config.PatientIn(archive, intake.Patient(object.Dataset)),
		Draws:    graphic.Reads(name.SOPClassUID),
	}
}

// read fills in a content from its object. The error is an [intake.Skip] if the object is sound, but not for Akin.
// How an image is decoded depends on who hands it over. The object is nil for a file that is not DICOM.
func (in *Ingest) read(
	ctx context.Context, archive string, content *Content, object *dicomio.Object, decode func() (*record.Image, error),
) (err error) {
	if !content.Draws {
		content.Image, err = decode()
		if err != nil {
			return err
		}
		content.Image, err = in.withChosenFrame(ctx, archive, content.Image, object)
		return err
	}

	// An object may draw on one image many times.
	wanted := map[string]bool{}
	content.Drawings, err = intake.Drawings(object, func(uid string) bool {
		if _, asked := wanted[uid]; !asked {
			wanted[uid] = !in.parts.Config.Intake.Off && in.parts.Drawings.WantsDrawingsOn(ctx, archive, uid)
		}
		return wanted[uid]
	})
	return err
}

// admit hands a content to the catalogue. Every image and every drawing passes through here.
// The record is nil for drawings.
func (in *Ingest) admit(
	ctx context.Context, content *Content, origin catalogue.Origin,
) (*record.Instance, catalogue.Effect, error) {
	if content.Draws {
		if err := in.checkNotForgotten(ctx, origin.Archive, content); err != nil {
			return nil, "", err
		}
		if err := in.parts.Store.ClearRefusal(ctx, origin.Archive, content.SOPInstanceUID); err != nil {
			return nil, "", err
		}
		return nil, "", in.parts.Drawings.SetDrawings(ctx, origin, content.SOPInstanceUID, content.Drawings)
	}

	i, effect, err := in.parts.Catalogue.Add(ctx, content.Image, origin)
	if err != nil {
		return nil, "", err
	}
	return i, effect, in.parts.Store.ClearRefusal(ctx, i.Archive, i.SOPInstanceUID)
}

// remove takes an instance out of the catalogue, be it an image or an object with drawings or text.
func (in *Ingest) remove(ctx context.Context, archive, uid string) error {
	if err := in.parts.Catalogue.Remove(ctx, archive, uid); err != nil {
		return err
	}
	if err := in.removeText(ctx, archive, uid); err != nil {
		return err
	}
	return in.parts.Drawings.SetDrawings(ctx, catalogue.Origin{Archive: archive}, uid, nil)
}

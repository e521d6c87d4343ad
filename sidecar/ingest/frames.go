package ingest

import (
	"context"
	"errors"

	"example.com/akin/dicomio"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// withChosenFrame returns a decoded image with the frame that a person has chosen, in place of its first.
func (in *Ingest) withChosenFrame(
	ctx context.Context, archive string, first *record.Image, object *dicomio.Object,
) (*record.Image, error) {
	if first.Frames <= 1 {
		return first, nil
	}
	firstPixels := first.PixelDigest()
	choices, err := in.parts.Catalogue.FrameChoices(ctx, archive, first.SOPInstanceUID, firstPixels)
	if err != nil {
		return nil, err
	}

	chosen := first
	pixels := map[int]string{record.FirstFrame: firstPixels}
	decoded := map[int]*record.Image{}
	for _, choice := range choices {
		img, tried := decoded[choice.Frame]
		if !tried {
			// A frame that this object lacks, or that is damaged, is not the one that was chosen.
			img, _ = intake.Frame(first, object, choice.Frame)
			decoded[choice.Frame] = img
		}
		if img == nil {
			continue
		}
		// Different recordings can start with the same picture, such as a black one.
		digest := img.PixelDigest()
		if choice.FramePixels == "" || choice.FramePixels == digest {
			chosen = img
			pixels[choice.Frame] = digest
		}
	}
	if chosen != first {
		chosen.FrameChoice.Pixels = pixels
	}
	return chosen, nil
}

// errNoOriginal tells that Akin cannot get at the other frames of an image.
var errNoOriginal = record.WithPlainText(
	record.Conflict(
		"no archive holds the image, and Akin keeps only one of its frames; import its file again with that frame",
	),
	"Akin has only this frame of the image",
)

// Frame returns a frame of a stored cervigram, for which it fetches the original. It changes nothing.
func (in *Ingest) Frame(ctx context.Context, i *record.Instance, frame int) (*record.Image, error) {
	if err := intake.CheckFrame(frame, i.Frames); err != nil {
		return nil, err
	}
	lane := in.Lane(i.Archive)
	if lane == nil {
		return nil, errNoOriginal
	}
	file, err := lane.Original(ctx, i)
	if errors.Is(err, ErrImageChanged) {
		return nil, record.Conflict(err.Error())
	}
	if err != nil {
		return nil, err
	}
	defer intake.ReserveInflation(file)()
	object, err := dicomio.Parse(file)
	if err != nil {
		return nil, err
	}
	img, err := intake.Frame(new(record.Image), object, frame)
	if err != nil {
		return nil, record.WithPlainText(record.Conflict(err.Error()), "this frame is damaged, and cannot be shown")
	}
	return img, nil
}

// ChooseFrame makes a stored cervigram show a frame, from now on and to everyone. It returns the new record.
func (in *Ingest) ChooseFrame(
	ctx context.Context, i *record.Instance, frame int, by record.Editor,
) (*record.Instance, error) {
	if frame == i.FrameChoice.Frame() {
		return i, nil
	}
	img, err := in.Frame(ctx, i, frame)
	if err != nil {
		return nil, err
	}
	if err := in.parts.Catalogue.SaveFrameChoice(ctx, i, img, by); err != nil {
		return nil, err
	}
	// The image takes the ordinary path again, on which the choice is found.
	task := record.Task{Event: event.Stored, Instance: i.Instance}
	if err := in.Lane(i.Archive).indexer.do(ctx, task); err != nil {
		return nil, err
	}
	return in.parts.Catalogue.Get(ctx, i.Archive, i.SOPInstanceUID)
}

// ChooseImportedFrame is [Ingest.ChooseFrame] for an image that has just been imported from a file, of which the frame
// has been decoded. It brings imported up to date.
func (in *Ingest) ChooseImportedFrame(
	ctx context.Context, imported *Imported, file []byte, frame *record.Image, by record.Editor,
) error {
	if err := in.parts.Catalogue.SaveFrameChoice(ctx, imported.Record, frame, by); err != nil {
		return err
	}
	content, err := in.ReadFile(ctx, file, intake.IsCervigram)
	if err != nil {
		return err
	}
	again, err := in.ImportImage(ctx, content, imported.Record.Source, record.Filing{})
	if err != nil {
		return err
	}
	imported.Record = again.Record
	if imported.Effect == catalogue.Unchanged {
		imported.Effect = again.Effect
	}
	return nil
}

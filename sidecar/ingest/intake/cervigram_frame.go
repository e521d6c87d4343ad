package intake

import (
	"fmt"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/record"
)

// NoSuchFrame is the error of a frame number that an image does not have.
type NoSuchFrame struct{ Frame, Frames int }

func (e NoSuchFrame) Error() string {
	return fmt.Sprintf("there is no frame %d; frames count from 1, and the image has %d", e.Frame, e.Frames)
}

// CheckFrame returns a [NoSuchFrame] unless an image with so many frames has that one. A plain picture states none.
func CheckFrame(frame, frames int) error {
	frames = max(1, frames)
	if frame < record.FirstFrame || frame > frames {
		return NoSuchFrame{Frame: frame, Frames: frames}
	}
	return nil
}

// Frame returns a copy of a cervigram that shows a frame of the object which it was decoded from.
func Frame(img *record.Image, object *dicomio.Object, frame int) (*record.Image, error) {
	if err := CheckFrame(frame, object.Frames()); err != nil {
		return nil, err
	}
	defer pixelBudget.reserve(frameMemory(object))()
	picture, err := object.Display(frame-record.FirstFrame, cervigram.WorkingSide)
	if err != nil {
		return nil, fmt.Errorf("frame %d: %w", frame, err)
	}
	shown := *img
	shown.Photograph = cervigram.WorkingCopy(picture)
	shown.FrameChoice = record.FrameChoice{Shown: frame}
	return &shown, nil
}

// FrameOfFile is [Frame] for the file that a cervigram was decoded from. For the frame 0 it returns the image itself.
func FrameOfFile(img *record.Image, file []byte, frame int) (*record.Image, error) {
	if frame == 0 || frame == img.FrameChoice.Frame() {
		return img, nil
	}
	if err := CheckFrame(frame, img.Frames); err != nil {
		return nil, err
	}
	object, err := dicomio.Parse(file)
	if err != nil {
		return nil, err
	}
	return Frame(img, object, frame)
}

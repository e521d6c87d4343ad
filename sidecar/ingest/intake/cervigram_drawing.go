package intake

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr/graphic"
	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/outbox/report"
	"example.com/akin/sidecar/record"
)

// ErrMarksNothing is the [Skip] of a report, presentation state or segmentation about other images.
const ErrMarksNothing = Skip("a report, presentation state or segmentation that marks no cervigram")

// maxMarkedImages bounds the work that one object causes.
const maxMarkedImages = 1000

// Drawings reads what an object marks on photographs. It asks wanted about each
// of them, and returns [ErrMarksNothing] if none is left.
func Drawings(object *dicomio.Object, wanted func(uid string) bool) ([]*record.Drawing, error) {
	sheet, err := graphic.Read(object, func(target graphic.Target) bool {
		return mayBeCervigram(target) && wanted(target.Instance)
	})
	if err != nil {
		return nil, err
	}

	// A segmentation has pixels, which are decoded one frame at a time.
	if object.Has(tag.PixelData) {
		defer pixelBudget.reserve(frameMemory(object))()
	}

	var frames []frameOfImage
	byFrame := map[frameOfImage]*record.Drawing{}
	// drawingOn returns the drawing on a frame, and starts one if there is none yet.
	drawingOn := func(target graphic.Target) *record.Drawing {
		key := frameOfImage{uid: target.Instance, frame: target.Frame}
		drawing := byFrame[key]
		if drawing == nil {
			drawing = &record.Drawing{
				Object:    Name(object.Dataset),
				ImageUID:  target.Instance,
				PatientID: object.Text(tag.PatientID),
				Author:    sheet.Author,
				Replaces:  sheet.Replaces,
			}
			byFrame[key] = drawing
			frames = append(frames, key)
		}
		return drawing
	}

	for _, mark := range sheet.Marks {
		part := partOf(mark)
		// A point or a line can only show the os or 12 o'clock.
		if !enclosesArea(mark) && part != report.OSPart && part != twelveOClockPart {
			continue
		}
		if err := addMark(drawingOn(mark.Target), mark, part); err != nil {
			return nil, err
		}
	}
	// The direction of 12 o'clock is measured from the os, which may have come after it. So it takes a second pass.
	for _, mark := range sheet.Marks {
		if !enclosesArea(mark) && partOf(mark) == twelveOClockPart {
			end := cervigram.Point(mark.Points[len(mark.Points)-1])
			setTwelveOClock(drawingOn(mark.Target).Marking, end)
		}
	}
	// A report that replaces others withdraws their markings, also from the images on which it draws nothing.
	if len(sheet.Replaces) > 0 {
		for _, target := range sheet.Evidence {
			drawingOn(target)
		}
	}

	if len(frames) == 0 {
		return nil, ErrMarksNothing
	}
	if len(frames) > maxMarkedImages || len(sheet.Replaces) > maxMarkedImages {
		return nil, fmt.Errorf("it is about more than %d photographs or earlier reports", maxMarkedImages)
	}
	return joinFrames(frames, byFrame), nil
}

// frameOfImage names one frame of an image.
type frameOfImage struct {
	uid   string
	frame int
}

// joinFrames makes one drawing for each image out of those on its frames, in the order of the frames given.
func joinFrames(frames []frameOfImage, byFrame map[frameOfImage]*record.Drawing) []*record.Drawing {
	var drawings []*record.Drawing
	byImage := map[string]*record.Drawing{}
	for _, key := range frames {
		onFrame := byFrame[key]
		joined := byImage[key.uid]
		if joined == nil {
			joined = new(*onFrame)
			joined.Marking = nil
			byImage[key.uid] = joined
			drawings = append(drawings, joined)
		}
		joined.Automatic = joined.Automatic || onFrame.Automatic
		joined.Size = cmp.Or(joined.Size, onFrame.Size)
		switch {
		case key.frame == record.FirstFrame:
			joined.Marking = onFrame.Marking
		case joined.OnLaterFrames == nil:
			joined.OnLaterFrames = map[int]*cervigram.Marking{key.frame: onFrame.Marking}
		default:
			joined.OnLaterFrames[key.frame] = onFrame.Marking
		}
	}
	return drawings
}

// mayBeCervigram tells whether a reference could be to a frame of a photograph.
func mayBeCervigram(target graphic.Target) bool {
	if target.Class != "" && !slices.Contains(photographClasses, target.Class) {
		return false
	}
	return target.Frame >= record.FirstFrame && dicomio.SafeUID(target.Instance)
}

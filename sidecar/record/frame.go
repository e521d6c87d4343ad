package record

// FirstFrame is the frame that an image shows until a person chooses another. Frames count from 1, as in DICOM.
const FirstFrame = 1

// FrameTopic is the topic of a person's choice of a frame. The work is kept with the picture of the first frame, since
// that is what Akin decodes when the image arrives.
const FrameTopic = "frame"

// FrameChoice says which frame of a multi-frame image is shown. It is zero if nobody has chosen one.
// Each frame is a picture of its own, and so has its own work and its own reports. It is stored as JSON.
type FrameChoice struct {
	Shown int `json:"shown"`
	// Pixels has the digest of the first frame, and of each that has ever been chosen, by frame.
	Pixels map[int]string `json:"pixels"`
}

// Frame returns the frame that is shown.
func (c FrameChoice) Frame() int { return max(FirstFrame, c.Shown) }

// PixelsOfFirstFrame returns the digest of the image's first frame, whichever is shown.
func (i *Instance) PixelsOfFirstFrame() string {
	if pixels, chosen := i.FrameChoice.Pixels[FirstFrame]; chosen {
		return pixels
	}
	return i.Pixels
}

// IsHiddenFrame tells that a digest is that of one of the image's frames which is not shown.
func (i *Instance) IsHiddenFrame(pixels string) bool {
	for _, ofFrame := range i.FrameChoice.Pixels {
		if ofFrame == pixels {
			return pixels != i.Pixels
		}
	}
	return false
}

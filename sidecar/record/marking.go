package record

import (
	"image"
	"time"

	"example.com/akin/features/cervigram"
	"example.com/akin/plugin/event"
)

// Landmark says where the position of a marking's os came from. A segmentation, for example, has none of its own.
type Landmark string

const (
	// OwnLandmark is an os that the marking's author placed.
	OwnLandmark Landmark = "own"
	// BorrowedLandmark is the os of another marking of the same image.
	BorrowedLandmark Landmark = "borrowed"
	// ProposedLandmark is an os that a program placed.
	ProposedLandmark Landmark = "proposed"
)

// Marking is one author's outlines on a cervigram. It is stored as JSON.
type Marking struct {
	ID int64 `json:"-"`
	// Instance is the ID of the image's record.
	Instance int64  `json:"-"`
	Author   string `json:"author"`
	// ObjectUID names the archive's object that the marking was read from. It is "" for one made in Akin.
	ObjectUID string `json:"object_uid,omitempty"`
	// Proposal tells that a program drew it, and that no person has confirmed it.
	Proposal bool     `json:"proposal,omitempty"`
	Landmark Landmark `json:"landmark"`
	// Size is that of the original image, in whose pixels the outlines are.
	Size      image.Point       `json:"size"`
	Marking   cervigram.Marking `json:"marking"`
	UpdatedAt time.Time         `json:"updated_at"`
	Signature []byte            `json:"-"`
}

// MadeInAkin tells that a person drew the marking in Akin, and that it was not read from an object of the archive.
func (m *Marking) MadeInAkin() bool { return m.ObjectUID == "" }

// Drawing is what one object of an archive draws on one photograph. The object is a structured report, a
// presentation state or a segmentation. A drawing becomes a [Marking] once its image is there. It is stored as JSON.
type Drawing struct {
	Object    event.Instance `json:"object"`
	ImageUID  string         `json:"image_uid"`
	PatientID string         `json:"patient_id"`
	Author    string         `json:"author"`
	// Replaces has the UIDs of the earlier objects that this one supersedes.
	Replaces []string `json:"replaces,omitempty"`
	// Marking is what is drawn on the first frame, and may lack the os. It is nil if nothing is, as when the object
	// only withdraws earlier ones.
	Marking *cervigram.Marking `json:"marking,omitempty"`
	// OnLaterFrames has what is drawn on the other frames, by frame.
	OnLaterFrames map[int]*cervigram.Marking `json:"on_later_frames,omitempty"`
	// Size is that of a segmentation's masks.
	Size image.Point `json:"size,omitzero"`
	// Automatic tells that a program drew it.
	Automatic bool `json:"automatic,omitempty"`
}

// OnFrame returns what is drawn on a frame, or nil.
func (d *Drawing) OnFrame(frame int) *cervigram.Marking {
	if frame <= FirstFrame {
		return d.Marking
	}
	return d.OnLaterFrames[frame]
}

// DrawingSelection picks drawings of one archive. Any other field that is empty lets everything through.
type DrawingSelection struct {
	Archive, ObjectUID, ImageUID string
	// ArchiveID is the archive's own ID for the object.
	ArchiveID string
}

package record

import (
	"image"
	"time"

	"example.com/akin/features/cervigram"
)

// MarkingDraft is a marking that a person is still drawing. It may be unfinished or faulty, and only its owner sees it.
// Like [Work] it belongs to a picture, but no record, report or index is derived from it. It is stored as JSON.
//
// A draft is never changed. Each change of the drawing is a new draft, which replaces those that it was made from.
// So two windows that go on from one draft leave two, and neither erases the other's.
type MarkingDraft struct {
	// ID is chosen by the editor.
	ID string    `json:"id"`
	At time.Time `json:"at"`
	// Size is that of the original image, in whose pixels the drawing is.
	Size    image.Point       `json:"size"`
	Marking cervigram.Marking `json:"marking"`
	// OpenOutline has the corners of an outline that is not closed yet, and Tool says what it is to become.
	OpenOutline cervigram.Polygon `json:"open_outline,omitempty"`
	Tool        string            `json:"tool,omitempty"`
	// Version is that of the record from which the drawing began.
	Version Version `json:"version,omitempty"`
	// Author and ObjectUID name the stored marking from which it began, if any.
	Author    string `json:"author,omitempty"`
	ObjectUID string `json:"object_uid,omitempty"`
}

// DraftChange is one step of a person's drafts of a picture.
type DraftChange struct {
	Owner string
	// Seen names the picture that was drawn on.
	Seen Version
	// Replaces has the IDs of the drafts to remove. It may name some that do not exist.
	Replaces []string
	// Draft is nil if the drawing has been saved or discarded.
	Draft *MarkingDraft
}

// ScaleTo puts the drawing into the pixels of another original that has the same picture.
func (d *MarkingDraft) ScaleTo(size image.Point) {
	d.Marking = d.Marking.Scaled(d.Size, size)
	d.OpenOutline = d.OpenOutline.Scaled(d.Size, size)
	d.Size = size
}

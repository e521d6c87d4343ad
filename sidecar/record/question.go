package record

import (
	"slices"
	"time"

	"example.com/akin/features/irma"
)

// TeachingTopic is the topic of the work that answers a [Question]. It is a stored format.
const TeachingTopic = "teaching"

// Question asks a person what some like radiographs of one archive show.
type Question struct {
	ID      int64
	Archive string
	Reason  QuestionReason
	// Suggestion is the likeliest answer, or [irma.Unknown].
	Suggestion irma.Code
	State      QuestionState
	// Person and At say who was asked and when. Once the question is closed, they say who closed it and when.
	Person string
	At     time.Time
	// Code is the answer, or [irma.Unknown].
	Code irma.Code
	// Images has the most typical image first. It lacks those that have left the catalogue.
	Images []*QuestionImage
}

// QuestionImage is an image that a question shows.
type QuestionImage struct {
	Question int64
	Instance int64
	// Pixels is the digest of the picture that was shown.
	Pixels string
	// Excepted tells that the answer does not hold for this image.
	Excepted bool
}

// QuestionState says what became of a question. It is a stored format.
type QuestionState string

// These are the states of a question. One whose answer is undone is open again.
const (
	QuestionOpen     QuestionState = "open"
	QuestionAnswered QuestionState = "answered"
	QuestionSkipped  QuestionState = "skipped"
)

// QuestionReason says why a question is asked. It is a stored format. A question from a review queue has the name of
// the queue as its reason.
type QuestionReason string

// These are the reasons for a question.
const (
	// UnknownProtocol is for images whose description names no body part that Akin knows.
	UnknownProtocol QuestionReason = "unknown_protocol"
	// NoLabel is for images whose header says nothing.
	NoLabel QuestionReason = "no_label"
	// NoView is for images whose header names a body part, but no view.
	NoView QuestionReason = "no_view"
	// UnlikeLabel is for images that do not look like the others with their label.
	UnlikeLabel QuestionReason = "unlike_label"
	// Unconfirmed is for images that have a label, but no sure tag.
	Unconfirmed QuestionReason = "unconfirmed"
	// Picked is for images that a person has chosen.
	Picked QuestionReason = "picked"
)

// Taught returns the answer that is in force for a picture, or nil.
// A withdrawal takes back only the answer to its own question, so an earlier answer then counts again.
func (h History) Taught() *Correction {
	var undone []int64
	for _, w := range slices.Backward(h) {
		switch {
		case w.Topic != TeachingTopic:
		case w.Withdrawn:
			undone = append(undone, w.Question)
		case !slices.Contains(undone, w.Question):
			return &Correction{Code: *w.Code, By: w.By, At: w.At}
		}
	}
	return nil
}

// HasCodeOf tells whether two things that people said have the same code. Two that are nil do.
func (c *Correction) HasCodeOf(other *Correction) bool {
	if c == nil || other == nil {
		return c == other
	}
	return c.Code == other.Code
}

package record

import (
	"time"

	"example.com/akin/plugin/event"
)

// Outcome is why something was not indexed.
type Outcome string

const (
	// Screened objects were not fetched, since their SOP class shows that Akin has no use for them.
	// There is one for every CT slice, so they are forgotten after a time.
	Screened Outcome = "screened"
	// Skipped objects were fetched, and are sound, but are not for Akin.
	Skipped Outcome = "skipped"
	// DeadLetter is an event or an object that could not be handled.
	DeadLetter Outcome = "failed"
	// Damaged is an image that is indexed, but whose working copy waits to be mended.
	Damaged Outcome = "damaged"
)

// Task is an order to bring the catalogue in line with what an archive holds of one instance.
// An event gives one, and so does a listing. It is stored as JSON with a dead letter.
type Task struct {
	// Event says whether the instance is thought to be stored or deleted.
	Event event.Kind `json:"kind"`
	event.Instance
	// Live asks for a report, as for an image that has just been stored.
	Live bool `json:"live"`
	// Heard is when its event was published. It is zero for an instance that a listing found.
	Heard time.Time `json:"heard,omitzero"`
	// ReplacesPushed asks for the archive's object, in place of a pushed one that may have been indexed for it.
	ReplacesPushed bool `json:"replaces_pushed,omitempty"`
	// Paced tells that nobody waits for the task, so its fetch keeps to the archive's pace.
	Paced bool `json:"-"`
}

// Refusal records something that Akin heard of and did not index.
type Refusal struct {
	Archive string
	// Subject is the instance's UID, or else names the event or the file.
	Subject string
	Outcome Outcome
	Cause   string
	// Task is what to try again, or nil if trying again cannot help.
	Task *Task
	At   time.Time
}

// RefusalSelection picks refusals. A zero field lets everything through.
type RefusalSelection struct {
	Archives []string
	Outcomes []Outcome
	Subject  string
}

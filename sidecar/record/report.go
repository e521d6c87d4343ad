package record

import (
	"time"

	"example.com/akin/plugin/event"
)

// DeliveryState is how far something in the outbox has come.
type DeliveryState string

const (
	// Pending waits to be sent, or to be sent again.
	Pending DeliveryState = "pending"
	// Sent has been taken by its destination.
	Sent DeliveryState = "sent"
	// Failed has been refused for good. An operator may retry it.
	Failed DeliveryState = "failed"
	// Withdrawn was stopped before it was sent, as it was no longer true.
	Withdrawn DeliveryState = "withdrawn"
)

// Standing says what has become of an image since Akin last knew its report to be true.
type Standing string

const (
	// ImageUnchanged is the standing of a new report.
	ImageUnchanged Standing = ""
	// ImageChanged tells that the image has had other pixels, another header, or another patient or study since.
	ImageChanged Standing = "changed"
	// ImageDeleted tells that the image has left the catalogue since. Its report may have been deleted with it.
	ImageDeleted Standing = "deleted"
)

// Report is a structured report that Akin has written. Its UID and its bytes never change.
// The reports on one topic about one image form a chain, in which each supersedes the one before.
type Report struct {
	ID      int64
	Archive string
	// Instance has the UIDs of the report itself.
	event.Instance
	ImageUID string
	// Patient is the patient key.
	Patient string
	Topic   string
	// Statement is what the report says, in short. Two reports with the same statement say the same.
	Statement      string
	PredecessorUID string
	Standing       Standing

	State    DeliveryState
	Attempts int
	// Error is the cause of the last failed attempt.
	Error   string
	Created time.Time
	// HasBytes tells that Akin still has the encoded report, and so could send it again.
	HasBytes bool
}

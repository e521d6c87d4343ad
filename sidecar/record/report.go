package record

import (
	"strings"
	"time"

	"example.com/akin/plugin/event"
)

// DeliveryState is how far something in the outbox has come.
type DeliveryState string

const (
	// Pending waits to be sent, or to be sent again.
	Pending DeliveryState = "pending"
	// Sent is in its destination, as far as Akin knows.
	Sent DeliveryState = "sent"
	// Failed has been refused for good, or has been deleted at its destination. An operator may retry it.
	Failed DeliveryState = "failed"
	// Withdrawn is not in its destination, and is no longer wanted there.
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
// The reports on one topic about one image form a chain, in which each supersedes those that it names.
type Report struct {
	ID      int64
	Archive string
	// Instance has the UIDs of the report itself.
	event.Instance
	ImageUID string
	// Pixels is the digest of the picture that it is about. It is "" in a report of a version that did not state it.
	Pixels string
	// Patient is the patient key.
	Patient   string
	Topic     string
	Statement Statement
	// Predecessors has the UIDs of the reports that it supersedes.
	Predecessors []string
	Standing     Standing

	State    DeliveryState
	Attempts int
	// Error is the cause of the last failed attempt.
	Error string
	// Due is the earliest time of a pending report's next attempt.
	Due     time.Time
	Created time.Time
	// HasBytes tells that Akin has the encoded report, and so could send it again.
	HasBytes bool
}

// IsFor tells whether the report is filed under an image's present patient and study.
func (r *Report) IsFor(i *Instance) bool {
	return r.Patient == i.PatientKey() && r.StudyInstanceUID == i.StudyInstanceUID
}

// ByPerson tells that the report is in a person's name. All those of markings are.
func (r *Report) ByPerson() bool {
	return r.Topic != TagTopic || strings.Contains(string(r.Statement), personSeparator)
}

// Statement is what a report says, in short. Two reports with the same statement say the same. It is a stored format.
type Statement string

// Withdrawal is the statement of a report that only takes its predecessors back.
const Withdrawal Statement = "withdrawn"

const personSeparator = " by "

// TagStatement returns the statement of a code. The person is "" for a model's answer.
func TagStatement(code, person string) Statement {
	if person == "" {
		return Statement(code)
	}
	return Statement(code + personSeparator + person)
}

// Code returns the code in the statement of a tag, or "" for a withdrawal.
func (s Statement) Code() string {
	if s == Withdrawal {
		return ""
	}
	code, _, _ := strings.Cut(string(s), personSeparator)
	return code
}

// FoundReport is one of Akin's reports as it was read back from an archive.
// An earlier state of this installation may have written it, or another installation.
type FoundReport struct {
	Report
	Object []byte
	// Act is the person's work that it tells of, or nil.
	Act *Act
}

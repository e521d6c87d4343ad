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
	// Dismissed is a dead letter that an administrator has taken off the list of failures. It counts as skipped.
	Dismissed Outcome = "dismissed"
)

// SkippedOutcomes are those of the objects that count as skipped.
var SkippedOutcomes = []Outcome{Screened, Skipped, Dismissed}

// DismissedReason is the reason under which all dismissed objects are counted, whatever their causes.
const DismissedReason = "dismissed by an administrator"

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
	// Paced tells that the task is part of bulk work, such as a listing, so its fetch keeps to the archive's pace.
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
	// Details are kept only for a dead letter whose header could be read.
	Details *ObjectDetails
	At      time.Time
}

// ObjectDetails are what an administrator needs to find an object in its archive. They are stored as JSON.
type ObjectDetails struct {
	event.Instance
	Patient           Patient `json:"patient"`
	StudyDate         string  `json:"study_date,omitempty"`
	Accession         string  `json:"accession,omitempty"`
	Modality          string  `json:"modality,omitempty"`
	Station           string  `json:"station,omitempty"`
	SeriesDescription string  `json:"series_description,omitempty"`
}

// PatientKey returns the [Patient.Key] of the object's patient.
func (d *ObjectDetails) PatientKey() string { return d.Patient.Key(d.StudyInstanceUID) }

// Details returns what an administrator needs to find the image in its archive.
func (i *Instance) Details() *ObjectDetails {
	return &ObjectDetails{
		Instance:          i.Instance,
		Patient:           i.Patient,
		StudyDate:         i.StudyDate,
		Accession:         i.Attribute(AccessionAttribute),
		Modality:          i.Modality,
		Station:           i.Attribute(StationAttribute),
		SeriesDescription: i.Header.SeriesDescription,
	}
}

// ReasonCount is the number of objects that were skipped for one reason.
type ReasonCount struct {
	Reason string
	Count  int
}

// RefusalSelection picks refusals. A zero field lets everything through.
type RefusalSelection struct {
	Archives []string
	Outcomes []Outcome
	Subject  string
	// Reason is a cause, or else [DismissedReason].
	Reason string
}

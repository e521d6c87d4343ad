package event

// These are the kinds of result event. Akin publishes them, as CloudEvents whose data is a [Result].
const (
	// Tagged gives the tag of a radiograph.
	Tagged Kind = "tagged"
	// Corrected gives the code with which a person has replaced a radiograph's tag.
	Corrected Kind = "corrected"
	// Marked tells that the markings of a cervigram have changed.
	Marked Kind = "marked"
	// Withdrawn takes back the last result about an image.
	Withdrawn Kind = "withdrawn"
)

// ResultKinds lists every kind of result event.
var ResultKinds = []Kind{Tagged, Corrected, Marked, Withdrawn}

// ResultTypePrefix and a kind make the type of a result's CloudEvent, such as "akin.instance.tagged".
const ResultTypePrefix = "akin.instance."

// ResultSubject returns the subject for one kind of result about an archive's images. The archive may be "*".
func ResultSubject(archive string, kind Kind) string {
	return "akin." + archive + ".instance." + string(kind)
}

// Result is the data of a result event. It names no patient and no person, and has no findings.
type Result struct {
	Archive           string `json:"archive"`
	StudyInstanceUID  string `json:"study_instance_uid"`
	SeriesInstanceUID string `json:"series_instance_uid"`
	SOPInstanceUID    string `json:"sop_instance_uid"`

	// Code is the IRMA code. In an event about a cervigram it states nothing, and the other fields of the tag are zero.
	Code string `json:"code"`
	// Meaning is the code in words.
	Meaning string `json:"meaning"`
	// Confidence is the probability that no stated position of Code is wrong.
	Confidence float64 `json:"confidence"`
	// PartConfidence is the probability that the body part is right.
	PartConfidence float64 `json:"part_confidence"`
	// SureCode has only the positions of Code that are sure enough for a report. SureMeaning is that in words.
	SureCode    string `json:"sure_code"`
	SureMeaning string `json:"sure_meaning"`
	// ByPerson tells that a person has corrected the tag, or has named the image in teaching.
	ByPerson bool `json:"by_person"`

	// Live is false for the results of a backfill, an import, a reconciliation and a new model.
	Live bool `json:"live"`
	// Reason is set in a [Withdrawn] event.
	Reason Reason `json:"reason,omitempty"`
}

// Reason says why a result is withdrawn.
type Reason string

// These are the reasons for a withdrawal.
const (
	// Removed tells that the image has left Akin's catalogue.
	Removed Reason = "removed"
	// TakenBack tells that the image stays, but that its correction, its tag or its last marking is gone.
	TakenBack Reason = "taken_back"
)

package outbox

import "example.com/akin/sidecar/record"

// Hold is a reason why a tag or a marking is kept out of the patient's record. The empty one holds nothing back.
type Hold string

// These are the reasons, in the order in which they are looked for.
const (
	NoModel         Hold = "no_model"
	Unsure          Hold = "unsure"
	HeaderDisagrees Hold = "header_disagrees"
	ReportsOff      Hold = "reports_off"
	Unreportable    Hold = "unreportable"
	ModelUnapproved Hold = "model_unapproved"
	// NotAsked is the reason where nothing holds a report back, and yet there is none.
	NotAsked Hold = "not_asked"
)

var explanations = map[Hold]string{
	NoModel:         "there is no model to tag with; `akin status` says why",
	Unsure:          "the confidence is below the report threshold, so the image waits for review",
	HeaderDisagrees: "the pixels contradict the header, so the image waits for review",
	ReportsOff:      "the archive does not have write_reports = true",
	ModelUnapproved: "an administrator has yet to approve the model for reports",
	NotAsked:        "the image was backfilled, or tagged after it arrived; `akin report` writes such reports",
}

// Explain puts the reason in words. It returns "" for [Unreportable], whose cause is in the image's record.
func (h Hold) Explain() string { return explanations[h] }

// plainExplanations are for readers, where the usual explanation has words that only an operator can use.
var plainExplanations = map[Hold]string{
	NoModel:      "Akin has no model to tag with at present",
	ReportsOff:   "Akin is not set up to write reports into this archive",
	Unreportable: "the image's header lacks what a report needs",
	NotAsked:     "the image was not tagged as it arrived, so it gets a report only if an administrator asks for one",
}

// PlainText is [Hold.Explain] for a reader. It returns "" where the same words suit both.
func (h Hold) PlainText() string { return plainExplanations[h] }

// Hold returns why no report of any kind may be written about an image, or "".
func (o *Outbox) Hold(i *record.Instance) Hold {
	archive := o.archives[i.Archive]
	switch {
	case archive == nil || !archive.WriteReports:
		return ReportsOff
	case i.Subject == nil:
		return Unreportable
	}
	return ""
}

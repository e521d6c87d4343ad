package catalogue

import "example.com/akin/sidecar/store"

// Hold is a reason why an image's tag may not be reported.
type Hold string

// The reasons, in the order in which they are looked for.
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

// Explain puts the reason in words. It returns "" for [Unreportable], whose cause is in the record.
func (h Hold) Explain() string {
	return map[Hold]string{
		NoModel:         "there is no model to tag with; `akin status` says why",
		Unsure:          "the confidence is below the report threshold, so the image waits for review",
		HeaderDisagrees: "the pixels contradict the header, so the image waits for review",
		ReportsOff:      "the archive does not have write_reports = true",
		ModelUnapproved: "an administrator has yet to approve the model for reports",
		NotAsked:        "the image was backfilled, or tagged after it arrived; `akin report` writes such reports",
	}[h]
}

// Doubt returns why a tag is too doubtful for a patient's record, or "". A threshold of 0 lets every answer through.
func Doubt(confidence float64, disputed bool, threshold float64) Hold {
	switch {
	case confidence < threshold:
		return Unsure
	case disputed && threshold > 0:
		return HeaderDisagrees
	}
	return ""
}

// Hold returns why the image's present tag may not be reported, or "" if it may.
func (c *Catalogue) Hold(i *store.Instance) Hold {
	if i.Correction == nil && i.Tagging == nil {
		return NoModel
	}
	_, confidence := i.Tag()
	if doubt := Doubt(confidence, i.Disputed(), c.Config.ReportThreshold); doubt != "" {
		return doubt
	}
	if hold := c.Undeliverable(i); hold != "" {
		return hold
	}
	if model := c.Model(); i.Correction == nil && (model == nil || !model.Approved) {
		return ModelUnapproved
	}
	return ""
}

// Undeliverable returns why no report of any kind may be written about an image, or "".
func (c *Catalogue) Undeliverable(i *store.Instance) Hold {
	switch archive := c.Config.Archives[i.Archive]; {
	case archive == nil || !archive.WriteReports:
		return ReportsOff
	case i.Subject == nil:
		return Unreportable
	}
	return ""
}

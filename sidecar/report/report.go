// Package report states Akin's findings as DICOM structured reports.
package report

import (
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/sidecar/version"
)

// Style chooses a report's title and SOP class.
type Style string

const (
	// Readable has a private title. Viewers show it as text, whereas OHIF shows a
	// black pane for the standard title unless the report has coordinates.
	Readable Style = "readable"
	// Standard has the title of TID 1500.
	Standard Style = "standard"
	// AIResults is Standard as a Comprehensive 3D SR, which IHE's AI Results profile asks for.
	AIResults Style = "ihe-ai-results"
)

// Styles lists them all.
var Styles = []Style{Readable, Standard, AIResults}

// The private coding schemes. IRMA has no registered designator.
var (
	akinScheme = sr.Scheme{Designator: "99AKIN", Name: "Akin"}
	irmaScheme = sr.Scheme{Designator: "99IRMA", Name: "IRMA code (Image Retrieval in Medical Applications)"}
)

func private(value, meaning string) sr.Concept {
	return sr.Concept{Value: value, Scheme: akinScheme.Designator, Meaning: meaning}
}

// Finding is something to report about an image.
type Finding interface {
	// Topic is shared by the findings that replace one another.
	Topic() string
	// Statement is equal for two findings exactly when the later needs no new report.
	Statement() string
	// fill sets the content, and returns all else that the content depends on.
	fill(d *sr.Document, style Style) (origin string)
}

// Place is where a report stands among the others.
type Place struct {
	// Number counts the reports in the series, from 1.
	Number int
	// After is the UID of the last report on the topic, and Predecessor the last that the archive may hold.
	After       string
	Predecessor *sr.Reference
}

// SeriesUID returns the one series that holds all of Akin's reports in a study.
func SeriesUID(study string) string { return dicomio.DerivedUID("report series", study) }

// Write returns the report about the image whose [sr.Subject] is encoded in subject.
//
// Its UID follows from what it says. So an installation that has lost its data
// folder and meets the image again sends an instance that the archive knows.
func Write(subject []byte, finding Finding, style Style, place Place) (sr.Reference, []byte, error) {
	image, err := dicomio.Parse(subject)
	if err != nil {
		return sr.Reference{}, nil, err
	}
	study := image.Text(tag.StudyInstanceUID)
	d := sr.Document{
		Image: image.Dataset, Class: sr.Comprehensive,
		SeriesUID: SeriesUID(study), SeriesNumber: 9900, SeriesDescription: "Akin (for cataloguing, not diagnosis)",
		InstanceNumber: place.Number, Created: time.Now(), Predecessor: place.Predecessor,
		Equipment: sr.Equipment{Manufacturer: "Akin", Model: "Akin", Version: version.String()},
	}
	if style == AIResults {
		d.Class = sr.Comprehensive3D
	}
	origin := finding.fill(&d, style)
	d.InstanceUID = dicomio.DerivedUID("report", study, image.Text(tag.SOPInstanceUID), image.Text(tag.PatientID),
		finding.Topic(), finding.Statement(), origin, string(style), place.After)
	object, err := d.Encode()
	return sr.Reference{Study: study, Series: d.SeriesUID, Class: d.Class, Instance: d.InstanceUID}, object, err
}

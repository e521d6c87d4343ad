// Package report writes DICOM structured reports: of a radiograph's tag, of a cervigram's marking, and of the
// withdrawal of a marking. It only encodes them. It does not decide which are due, nor send them.
package report

import (
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/sidecar/internal/version"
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

// Styles lists every style.
var Styles = []Style{Readable, Standard, AIResults}

// These are the private coding schemes. IRMA has no registered designator.
var (
	akinScheme = sr.Scheme{Designator: "99AKIN", Name: "Akin"}
	irmaScheme = sr.Scheme{Designator: "99IRMA", Name: "IRMA code (Image Retrieval in Medical Applications)"}
)

// private returns a concept of Akin's own coding scheme.
func private(value, meaning string) sr.Concept {
	return sr.Concept{Value: value, Scheme: akinScheme.Designator, Meaning: meaning}
}

// Content is what a report says about an image: a [Tag], a [Marking] or a [Withdrawal].
type Content interface {
	// Topic is shared by the reports that replace one another.
	Topic() string
	// Statement is equal for two contents exactly when the later needs no new report.
	Statement() string
	// fill puts the content into a document. It returns the model or person that the report names, unless the
	// topic has that already, so that the report's UID can depend on it.
	fill(d *sr.Document, style Style) (origin string)
}

// Place is where a report stands among the others.
type Place struct {
	// Number counts the reports in the series, from 1.
	Number int
	// After is the UID of the last report on the topic.
	After string
	// Predecessor is the last report on the topic that the archive may hold.
	Predecessor *sr.Reference
}

// seriesNumber is high, so that viewers list the reports after the images.
const seriesNumber = 9900

// SeriesUID returns the one series that holds all of Akin's reports in a study.
func SeriesUID(study string) string { return dicomio.DerivedUID("report series", study) }

// Write returns the report about the image whose [sr.Subject] is encoded in subject.
//
// Its UID follows from what it says. So an installation that has lost its data
// folder and meets the image again sends an instance that the archive knows.
func Write(subject []byte, content Content, style Style, place Place) (sr.Reference, []byte, error) {
	image, err := dicomio.Parse(subject)
	if err != nil {
		return sr.Reference{}, nil, err
	}
	study := image.Text(tag.StudyInstanceUID)
	d := sr.Document{
		Image:             image.Dataset,
		Class:             sr.Comprehensive,
		SeriesUID:         SeriesUID(study),
		SeriesNumber:      seriesNumber,
		SeriesDescription: "Akin (for cataloguing, not diagnosis)",
		InstanceNumber:    place.Number,
		Created:           time.Now(),
		Predecessor:       place.Predecessor,
		Equipment:         sr.Equipment{Manufacturer: "Akin", Model: "Akin", Version: version.String()},
	}
	if style == AIResults {
		d.Class = sr.Comprehensive3D
	}
	origin := content.fill(&d, style)
	d.InstanceUID = dicomio.DerivedUID(
		"report",
		study,
		image.Text(tag.SOPInstanceUID),
		image.Text(tag.PatientID),
		content.Topic(),
		content.Statement(),
		origin,
		string(style),
		place.After,
	)
	object, err := d.Encode()
	reference := sr.Reference{Study: study, Series: d.SeriesUID, Class: d.Class, Instance: d.InstanceUID}
	return reference, object, err
}

// Package report writes DICOM structured reports: of a radiograph's tag, of a cervigram's marking, and of the
// withdrawal of either. It only encodes them, and reads them back. It does not decide which are due, nor send them.
package report

import (
	"encoding/json"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/sidecar/internal/version"
	"example.com/akin/sidecar/record"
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
	Statement() record.Statement
	// inWords says in a few English words what the report states. What exceeds a number of bytes will be cut off.
	inWords(bytes int) string
	// fill puts the content into a document, after some notes.
	fill(d *sr.Document, style Style, notes []sr.Note)
}

// Place is where a report stands among the others.
type Place struct {
	// Image names the image for a reader.
	Image ImageName
	// Number is the report's version. It counts the reports on the topic, from 1.
	Number int
	// After is the UID of the last report that Akin wrote on the topic, whether or not it was sent.
	After string
	// Predecessors are the reports in the archive that it supersedes.
	Predecessors []sr.Reference
}

// Basis is what a report rests on. It is written into the report, so that Akin can read it back.
type Basis struct {
	// Pixels is the digest of the picture.
	Pixels string `json:"pixels,omitempty"`
	// Act is the last work of a person on the report's topic, or nil.
	Act *record.Act `json:"act,omitempty"`
}

// firstSeriesNumber is that of a first version. It is high, so that viewers list the reports after the images.
const firstSeriesNumber = 9900

// manufacturer is also the name of the model, by which Akin knows its own reports.
const manufacturer = "Akin"

// chainUID stands for the reports on one topic about an image.
func chainUID(image dicomio.Dataset, topic string) string {
	return dicomio.DerivedUID("report chain",
		image.Text(tag.StudyInstanceUID), image.Text(tag.SOPInstanceUID), image.Text(tag.PatientID), topic)
}

// Write returns the report about an image, which is given by its [sr.Subject].
//
// Its UID follows from what it says. So two installations that say the same send one instance.
//
// Each report has a series of its own. A viewer opens one instance of a series, and no order makes that the latest:
// OHIF 3.13 shows the text of the first and the outlines of the last. An archive also keeps only one description
// for a series.
func Write(
	image dicomio.Dataset,
	content Content,
	style Style,
	place Place,
	basis Basis,
) (sr.Reference, []byte, error) {
	study := image.Text(tag.StudyInstanceUID)
	imageUID := image.Text(tag.SOPInstanceUID)
	d := sr.Document{
		Image:             image,
		Class:             sr.Comprehensive,
		SeriesNumber:      firstSeriesNumber + place.Number - 1,
		SeriesDescription: seriesDescription(content, place, imageUID),
		InstanceNumber:    place.Number,
		Created:           time.Now(),
		Predecessors:      place.Predecessors,
		Equipment:         sr.Equipment{Manufacturer: manufacturer, Model: manufacturer, Version: version.String()},
	}
	if style == AIResults {
		d.Class = sr.Comprehensive3D
	}
	content.fill(&d, style, notes(place, imageUID))

	s := summary{Topic: content.Topic(), Statement: content.Statement(), Basis: basis}
	said, err := json.Marshal(s)
	if err != nil {
		return sr.Reference{}, nil, err
	}
	d.InstanceUID = dicomio.DerivedUID("report", chainUID(image, s.Topic), string(said), string(style), place.After)
	d.SeriesUID = dicomio.DerivedUID("report series", d.InstanceUID)

	// The name has no part in the UID, as one installation may know more of it than another.
	s.Image = place.Image
	encoded, err := json.Marshal(s)
	if err != nil {
		return sr.Reference{}, nil, err
	}
	d.Private.SetPrivate(privateGroup, privateCreator, encoded)

	object, err := d.Encode()
	reference := sr.Reference{Study: study, Series: d.SeriesUID, Class: d.Class, Instance: d.InstanceUID}
	return reference, object, err
}

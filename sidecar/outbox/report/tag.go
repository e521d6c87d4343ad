package report

import (
	"cmp"
	"math"
	"strings"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/features/irma"
	"example.com/akin/sidecar/internal/version"
	"example.com/akin/sidecar/record"
)

// irmaCode names the whole code within a report.
var irmaCode = private("IRMA", "IRMA code")

// headerCheck names the remark that the image's header says something else than the report.
var headerCheck = private("HEADER", "Image header")

// akinDevice is the observer of what no person has said.
var akinDevice = sr.Device{UID: dicomio.ImplementationClassUID, Name: "Akin"}

// Tag is an IRMA code, from a model or from a person.
type Tag struct {
	Code      irma.Code
	Hierarchy *irma.Hierarchy
	// Model and Confidence are set for a model's answer, and Person for a correction.
	Model      string
	Confidence float64
	Person     string
	// HeaderDiffers has the statements of the image's header that the code overrules.
	HeaderDiffers []record.Contradiction
}

// Topic implements [Content].
func (Tag) Topic() string { return record.TagTopic }

// Statement implements [Content].
func (t Tag) Statement() record.Statement { return record.TagStatement(t.Code.String(), t.Person) }

// inWords returns the body part, and as many whole words of the view as fit.
// It has no comma, which QIDO-RS takes to separate the values of a query.
func (t Tag) inWords(bytes int) string {
	text := cmp.Or(irma.EverydayPart(t.Code), "Unknown Part")
	for word := range strings.FieldsSeq(irma.EverydayView(t.Code)) {
		longer := text + " " + word
		if len(longer) > bytes {
			break
		}
		text = longer
	}
	return text
}

func (t Tag) fill(d *sr.Document, style Style, notes []sr.Note) {
	findings := sr.Findings{
		TrackingID:  "IRMA code",
		TrackingUID: dicomio.DerivedUID("tag", sr.ReferenceTo(d.Image).Instance),
		Evaluations: t.evaluations(),
	}
	if site, ok := irma.Site(t.Code); ok {
		findings.Site = sr.Concept(site)
		d.SeriesCode = findings.Site
		side, _ := t.Code.Side().Concept()
		findings.Laterality = sr.Concept(side)
	}

	body := sr.MeasurementReport[sr.ImageGroup]{Title: sr.ImagingMeasurementReport, Notes: notes}
	if style == Readable {
		body.Title = private("IRMA-REPORT", "Radiograph Classification Report")
	}
	if t.Person != "" {
		body.Observer = sr.Person{Name: t.Person}
	} else {
		body.Observer = akinDevice
		body.Algorithm = sr.Algorithm{Name: "Akin IRMA tagger", Version: version.String() + ", model " + t.Model}
		// The percentage has one decimal. It is rounded down, so that it never overstates.
		percent := math.Floor(t.Confidence*1000) / 10
		findings.Measurements = []sr.Measurement{{Name: sr.CertaintyOfFinding, Value: percent, Unit: sr.Percent}}
	}
	body.Groups = []sr.ImageGroup{{Findings: findings}}
	d.Content = body
	d.Schemes = []sr.Scheme{akinScheme, irmaScheme}
}

// evaluations states the whole code, then the view in DICOM's terms if it has one, and then each axis of the code.
// Last comes each axis on which the header says something else.
func (t Tag) evaluations() []sr.Evaluation {
	evaluations := []sr.Evaluation{{
		Name:  irmaCode,
		Value: term(t.Code.String(), t.Hierarchy.Describe(t.Code)),
	}}
	if view, ok := irma.View(t.Code); ok {
		evaluations = append(evaluations, sr.Evaluation{Name: sr.ImageView, Value: sr.Concept(view)})
	}
	for _, axis := range irma.Axes {
		// The axes share values, so a letter in front keeps each code of the scheme to one meaning.
		letter := strings.ToUpper(axis.String()[:1])
		value := t.Code.Axis(axis)
		evaluations = append(evaluations, sr.Evaluation{
			Name:  private("IRMA-"+letter, "IRMA "+axis.String()),
			Value: term(letter+value, t.Hierarchy.Meaning(axis, value)),
		})
	}
	for _, difference := range t.HeaderDiffers {
		letter := strings.ToUpper(difference.Axis.String()[:1])
		meaning := "The " + difference.Axis.String() + " in the header differs"
		evaluations = append(evaluations, sr.Evaluation{Name: headerCheck, Value: private("DIFFERS-"+letter, meaning)})
	}
	return evaluations
}

// term returns a concept of the IRMA scheme. It repeats the value in the meaning, which is all that a viewer shows.
func term(value, meaning string) sr.Concept {
	return sr.Concept{Value: value, Scheme: irmaScheme.Designator, Meaning: value + " " + meaning}
}

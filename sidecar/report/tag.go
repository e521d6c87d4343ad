package report

import (
	"math"
	"strings"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/features/irma"
	"example.com/akin/sidecar/version"
)

// TagTopic is the topic of the reports that give an image its IRMA code.
const TagTopic = "irma"

// Tag is an IRMA code, from a model or from a person.
type Tag struct {
	Code      irma.Code
	Hierarchy *irma.Hierarchy
	// Model and Confidence are set for a model's answer, and Person for a correction.
	Model      string
	Confidence float64
	Person     string
}

// Topic implements [Finding].
func (Tag) Topic() string { return TagTopic }

// Statement implements [Finding].
func (t Tag) Statement() string { return t.Code.String() }

func (t Tag) fill(d *sr.Document, style Style) string {
	findings := sr.Findings{
		TrackingID:  "IRMA code",
		TrackingUID: dicomio.DerivedUID("tag", sr.ReferenceTo(d.Image).Instance),
		Evaluations: []sr.Evaluation{{Name: private("IRMA", "IRMA code"), Value: term(t.Code.String(), t.Hierarchy.Describe(t.Code))}},
	}
	if site, ok := irma.Site(t.Code); ok {
		findings.Site = sr.Concept(site)
		side, _ := t.Code.Side().Concept()
		findings.Laterality = sr.Concept(side)
	}
	if view, ok := irma.View(t.Code); ok {
		findings.Evaluations = append(findings.Evaluations, sr.Evaluation{Name: sr.ImageView, Value: sr.Concept(view)})
	}
	for _, axis := range irma.Axes {
		// The axes share values, so a letter in front keeps each code of the scheme to one meaning.
		letter, value := strings.ToUpper(axis.String()[:1]), t.Code.Axis(axis)
		findings.Evaluations = append(findings.Evaluations, sr.Evaluation{
			Name:  private("IRMA-"+letter, "IRMA "+axis.String()),
			Value: term(letter+value, t.Hierarchy.Meaning(axis, value)),
		})
	}

	content := sr.MeasurementReport[sr.ImageGroup]{Title: sr.ImagingMeasurementReport, Observer: sr.Person{Name: t.Person}}
	if style == Readable {
		content.Title = private("IRMA-REPORT", "Radiograph Classification Report")
	}
	if t.Person == "" {
		content.Observer = sr.Device{UID: dicomio.ImplementationClassUID, Name: "Akin"}
		content.Algorithm = sr.Algorithm{Name: "Akin IRMA tagger", Version: version.String() + ", model " + t.Model}
		findings.Measurements = []sr.Measurement{{Name: sr.CertaintyOfFinding, Value: math.Floor(t.Confidence*1000) / 10, Unit: sr.Percent}}
	}
	content.Groups = []sr.ImageGroup{{Findings: findings}}
	d.Content, d.Schemes = content, []sr.Scheme{akinScheme, irmaScheme}
	return t.Model + t.Person
}

// term repeats the value in its meaning, which is all that a viewer shows.
func term(value, meaning string) sr.Concept {
	return sr.Concept{Value: value, Scheme: irmaScheme.Designator, Meaning: value + " " + meaning}
}

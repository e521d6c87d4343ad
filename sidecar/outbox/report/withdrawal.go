package report

import (
	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/sidecar/record"
)

// withdrawn is the value by which a report says that it is a withdrawal.
var withdrawn = private("WITHDRAWN", "Withdrawn")

// Withdrawal takes the place of a report that is no longer true, since Akin deletes nothing in an archive.
type Withdrawal struct {
	// Of is the topic.
	Of string
	// By is the person who took it back. It is "" where Akin does so, because the image has changed.
	By string
}

// Topic implements [Content].
func (w Withdrawal) Topic() string { return w.Of }

// Statement implements [Content].
func (Withdrawal) Statement() record.Statement { return record.Withdrawal }

func (w Withdrawal) inWords(int) string {
	if w.Of == record.TagTopic {
		return "withdrawn tag"
	}
	return "withdrawn " + w.Of
}

func (w Withdrawal) fill(d *sr.Document, style Style, notes []sr.Note) {
	imageUID := sr.ReferenceTo(d.Image).Instance
	title := private("IRMA-WITHDRAWAL", "Withdrawal of a Radiograph Classification")
	findings := sr.Findings{
		TrackingID:  "IRMA code",
		TrackingUID: dicomio.DerivedUID("tag", imageUID),
		Evaluations: []sr.Evaluation{{Name: irmaCode, Value: withdrawn}},
	}
	if author, isMarking := record.AuthorOf(w.Of); isMarking {
		title = private("WITHDRAWAL", "Withdrawal of a Marking")
		findings = sr.Findings{
			TrackingID:  w.Of,
			TrackingUID: dicomio.DerivedUID("marking", imageUID, author),
			Site:        cervix,
			Evaluations: []sr.Evaluation{{Name: private("MARKING", "Marking"), Value: withdrawn}},
		}
	}

	body := sr.MeasurementReport[sr.ImageGroup]{Title: sr.ImagingMeasurementReport, Observer: akinDevice, Notes: notes}
	if style == Readable {
		body.Title = title
	}
	if w.By != "" {
		body.Observer = sr.Person{Name: w.By}
	}
	body.Groups = []sr.ImageGroup{{Findings: findings}}
	d.Content = body
	d.Schemes = []sr.Scheme{akinScheme}
}

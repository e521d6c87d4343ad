package report

import (
	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
)

// Withdrawal takes the place of a [Marking] that has been deleted, since Akin deletes nothing in an archive.
type Withdrawal struct {
	// Author is the person who drew the marking.
	Author string
	// By is the person who deleted it.
	By string
}

// Topic implements [Content].
func (w Withdrawal) Topic() string { return MarkingTopic(w.Author) }

// Statement implements [Content].
func (Withdrawal) Statement() string { return "withdrawn" }

func (w Withdrawal) fill(d *sr.Document, style Style) (origin string) {
	body := sr.MeasurementReport[sr.ImageGroup]{Title: sr.ImagingMeasurementReport, Observer: sr.Person{Name: w.By}}
	if style == Readable {
		body.Title = private("WITHDRAWAL", "Withdrawal of a Marking")
	}
	findings := sr.Findings{
		TrackingID:  w.Topic(),
		TrackingUID: dicomio.DerivedUID("marking", sr.ReferenceTo(d.Image).Instance, w.Author),
		Site:        cervix,
		Evaluations: []sr.Evaluation{{Name: private("MARKING", "Marking"), Value: private("WITHDRAWN", "Withdrawn")}},
	}
	body.Groups = []sr.ImageGroup{{Findings: findings}}
	d.Content = body
	d.Schemes = []sr.Scheme{akinScheme}
	return w.By
}

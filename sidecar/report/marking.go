package report

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image"
	"math"
	"strconv"
	"strings"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/features/cervigram"
)

// The parts of a marking that are no regions. Each part is a group whose finding
// has one of these as its code, or else the region's type, which is in lower case.
const (
	OSPart     = "OS"
	CervixPart = "CERVIX"
	// HolePart is cut out of the region before it, since TID 1410 has one outline to a group.
	HolePart = "HOLE"
)

// PartOf returns the part of a marking that a finding of Akin's stands for.
func PartOf(finding sr.Concept) (string, bool) {
	return finding.Value, finding.Scheme == akinScheme.Designator
}

// Axis is the number, in the group of the os, that turns 12 o'clock.
var Axis = private("AXIS", "Turn of 12 o'clock from straight up, clockwise")

var (
	cervix       = sr.Concept{Value: "71252005", Scheme: "SCT", Meaning: "Cervix"}
	area         = sr.Concept{Value: "42798000", Scheme: "SCT", Meaning: "Area"}
	degrees      = sr.Concept{Value: "deg", Scheme: "UCUM", Meaning: "degrees"}
	squarePixels = sr.Concept{Value: "{pixels}", Scheme: "UCUM", Meaning: "pixels"}
	hours        = sr.Concept{Value: "{oclock}", Scheme: "UCUM", Meaning: "o'clock"}
)

// MarkingTopic returns the topic of one author's markings of an image.
func MarkingTopic(author string) string { return "marking by " + author }

// Marking is a marking that a person has confirmed.
type Marking struct {
	Author  string
	marking cervigram.Marking
	layout  cervigram.Layout
	frame   int
}

// NewMarking checks a marking of the first frame of an image.
func NewMarking(author string, m cervigram.Marking, size image.Point, frames int) (Marking, error) {
	layout, err := cervigram.Locate(m, size)
	finding := Marking{Author: author, marking: m, layout: layout}
	if frames > 1 {
		finding.frame = 1
	}
	return finding, err
}

// Topic implements [Finding].
func (m Marking) Topic() string { return MarkingTopic(m.Author) }

// Statement implements [Finding].
func (m Marking) Statement() string {
	content, _ := json.Marshal(m.marking) // a valid marking has only finite numbers
	return fmt.Sprintf("%.16x", sha256.Sum256(content))
}

// fill uses the standard title in every style: viewers draw the outlines only under that.
func (m Marking) fill(d *sr.Document, _ Style) string {
	content := sr.MeasurementReport[sr.PlanarGroup]{Title: sr.ImagingMeasurementReport, Observer: sr.Person{Name: m.Author}}
	add := func(id string, f sr.Findings, points ...cervigram.Point) {
		f.TrackingID, f.Site = id, cervix
		f.TrackingUID = dicomio.DerivedUID("marking", sr.ReferenceTo(d.Image).Instance, m.Author, m.Statement(), id)
		group := sr.PlanarGroup{Findings: f, Frame: m.frame}
		for _, p := range points {
			group.Region = append(group.Region, sr.Point(p))
		}
		content.Groups = append(content.Groups, group)
	}
	measured := func(pixels float64) []sr.Measurement {
		return []sr.Measurement{{Name: area, Value: math.Round(pixels*10) / 10, Unit: squarePixels}}
	}
	for n, region := range m.marking.Regions {
		id, at := "region "+strconv.Itoa(n+1), m.layout.Regions[n]
		f := sr.Findings{
			Finding:      private(string(region.Type), strings.ReplaceAll(string(region.Type), "_", " ")),
			Modifier:     private("RING", "Around the os"),
			Measurements: measured(region.Area()),
		}
		if !at.Circumferential { // the mean angle of a ring says nothing
			f.Modifier = private(fmt.Sprint("CLOCK-", at.Clock), fmt.Sprint(at.Clock, " o'clock"))
			f.Measurements = append(f.Measurements, sr.Measurement{Name: private("CLOCK", "Clock position"), Value: float64(at.Clock), Unit: hours})
		}
		add(id, f, region.Polygon...)
		for h, hole := range region.Holes {
			add(fmt.Sprint(id, " hole ", h+1), sr.Findings{Finding: private(HolePart, "Hole in the region before"), Measurements: measured(hole.Area())}, hole...)
		}
	}
	if outline := m.marking.Cervix; len(outline) > 0 {
		add("cervix", sr.Findings{Finding: private(CervixPart, "Cervix outline"), Measurements: measured(outline.Area())}, outline...)
	}
	add("os", sr.Findings{
		Finding:      private(OSPart, "Cervical os"),
		Measurements: []sr.Measurement{{Name: Axis, Value: m.marking.AxisDegrees, Unit: degrees}},
	}, *m.marking.OS)
	d.Content, d.Schemes = content, []sr.Scheme{akinScheme}
	return ""
}

// Withdrawal takes the place of a [Marking] that has been deleted, since Akin deletes nothing in an archive.
type Withdrawal struct{ Author, By string }

// Topic implements [Finding].
func (w Withdrawal) Topic() string { return MarkingTopic(w.Author) }

// Statement implements [Finding].
func (Withdrawal) Statement() string { return "withdrawn" }

func (w Withdrawal) fill(d *sr.Document, style Style) string {
	content := sr.MeasurementReport[sr.ImageGroup]{Title: sr.ImagingMeasurementReport, Observer: sr.Person{Name: w.By}}
	if style == Readable {
		content.Title = private("WITHDRAWAL", "Withdrawal of a Marking")
	}
	content.Groups = []sr.ImageGroup{{Findings: sr.Findings{
		TrackingID: w.Topic(), TrackingUID: dicomio.DerivedUID("marking", sr.ReferenceTo(d.Image).Instance, w.Author), Site: cervix,
		Evaluations: []sr.Evaluation{{Name: private("MARKING", "Marking"), Value: private("WITHDRAWN", "Withdrawn")}},
	}}}
	d.Content, d.Schemes = content, []sr.Scheme{akinScheme}
	return w.By
}

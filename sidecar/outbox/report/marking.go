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
	"example.com/akin/sidecar/record"
)

// These are the parts of a marking that are no regions. A report has a measurement group for each part. The code of
// the group's Finding item is one of these, or else the region's type, which is in lower case.
const (
	OSPart     = "OS"
	CervixPart = "CERVIX"
	// HolePart is cut out of the region before it, since TID 1410 has one outline to a group.
	HolePart = "HOLE"
)

// PartOf returns the part of a marking that the code of a Finding item stands for, if the code is one of Akin's.
func PartOf(finding sr.Concept) (string, bool) {
	return finding.Value, finding.Scheme == akinScheme.Designator
}

// Axis names the measurement, in the group of the os, that gives the direction of 12 o'clock.
var Axis = private("AXIS", "Turn of 12 o'clock from straight up, clockwise")

var (
	cervix       = sr.Concept{Value: "71252005", Scheme: "SCT", Meaning: "Cervix"}
	area         = sr.Concept{Value: "42798000", Scheme: "SCT", Meaning: "Area"}
	degrees      = sr.Concept{Value: "deg", Scheme: "UCUM", Meaning: "degrees"}
	squarePixels = sr.Concept{Value: "{pixels}", Scheme: "UCUM", Meaning: "pixels"}
	hours        = sr.Concept{Value: "{oclock}", Scheme: "UCUM", Meaning: "o'clock"}
)

// Marking is a marking that a person has confirmed.
type Marking struct {
	Author  string
	marking cervigram.Marking
	layout  cervigram.Layout
	// frame is the frame number that the report states. It is [OnlyFrame] unless the image has several frames.
	frame int
}

// OnlyFrame stands for the frame of an image that has just one, which a report does not state.
const OnlyFrame = 0

// NewMarking checks a marking of one frame of an image. The frame counts from 1, or is [OnlyFrame].
func NewMarking(author string, m cervigram.Marking, size image.Point, frame int) (Marking, error) {
	layout, err := cervigram.Locate(m, size)
	return Marking{Author: author, marking: m, layout: layout, frame: frame}, err
}

// Topic implements [Content].
func (m Marking) Topic() string { return record.MarkingTopic(m.Author) }

// Statement implements [Content].
func (m Marking) Statement() record.Statement {
	// Encoding cannot fail, since a valid marking has only finite numbers.
	encoded, _ := json.Marshal(m.marking)
	return record.Statement(fmt.Sprintf("%.16x", sha256.Sum256(encoded)))
}

func (m Marking) inWords(int) string { return m.Topic() }

// fill uses the standard title in every style: viewers draw the outlines only under that.
func (m Marking) fill(d *sr.Document, _ Style, notes []sr.Note) {
	body := sr.MeasurementReport[sr.PlanarGroup]{
		Title:    sr.ImagingMeasurementReport,
		Observer: sr.Person{Name: m.Author},
		Notes:    notes,
	}
	imageUID := sr.ReferenceTo(d.Image).Instance
	statement := string(m.Statement())
	addGroup := func(id string, findings sr.Findings, points ...cervigram.Point) {
		findings.TrackingID = id
		findings.TrackingUID = dicomio.DerivedUID("marking", imageUID, m.Author, statement, id)
		findings.Site = cervix
		group := sr.PlanarGroup{Findings: findings, Frame: m.frame}
		for _, p := range points {
			group.Region = append(group.Region, sr.Point(p))
		}
		body.Groups = append(body.Groups, group)
	}

	for n, region := range m.marking.Regions {
		id := "region " + strconv.Itoa(n+1)
		addGroup(id, m.describeRegion(n), region.Polygon...)
		for h, hole := range region.Holes {
			described := describeArea(private(HolePart, "Hole in the region before"), hole.Area())
			addGroup(fmt.Sprint(id, " hole ", h+1), described, hole...)
		}
	}
	outline := m.marking.Cervix
	if len(outline) > 0 {
		addGroup("cervix", describeArea(private(CervixPart, "Cervix outline"), outline.Area()), outline...)
	}
	os := sr.Findings{
		Finding:      private(OSPart, "Cervical os"),
		Measurements: []sr.Measurement{{Name: Axis, Value: m.marking.AxisDegrees, Unit: degrees}},
	}
	addGroup("os", os, *m.marking.OS)

	d.Content = body
	d.SeriesCode = cervix
	d.Schemes = []sr.Scheme{akinScheme}
}

// describeRegion states the type, the area and the clock position of the marking's nth region.
func (m Marking) describeRegion(n int) sr.Findings {
	region := m.marking.Regions[n]
	words := strings.ReplaceAll(string(region.Type), "_", " ")
	findings := describeArea(private(string(region.Type), words), region.Area())

	location := m.layout.Regions[n]
	if location.Circumferential {
		// A ring has no clock position.
		findings.Modifier = private("RING", "Around the os")
		return findings
	}
	findings.Modifier = private(fmt.Sprint("CLOCK-", location.Clock), fmt.Sprint(location.Clock, " o'clock"))
	clock := sr.Measurement{Name: private("CLOCK", "Clock position"), Value: float64(location.Clock), Unit: hours}
	findings.Measurements = append(findings.Measurements, clock)
	return findings
}

// describeArea states what an outline is, and its area to a tenth of a pixel.
func describeArea(what sr.Concept, pixels float64) sr.Findings {
	rounded := math.Round(pixels*10) / 10
	return sr.Findings{
		Finding:      what,
		Measurements: []sr.Measurement{{Name: area, Value: rounded, Unit: squarePixels}},
	}
}

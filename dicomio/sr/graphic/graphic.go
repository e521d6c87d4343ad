// Package graphic reads what has been drawn on images from the three kinds of
// object that hold drawings: structured reports, presentation states and
// segmentations. It gives shapes and their labels, and leaves their meaning to the caller.
package graphic

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
)

// MaxMarks bounds the marks that are read from one object.
const MaxMarks = 10_000

// storage is the prefix of the UIDs of storage SOP classes.
const storage = "1.2.840.10008.5.1.4.1.1."

// readers has the SOP classes that can hold coordinates or masks (PS3.4 table B.5-1).
var readers = map[string]func(*Sheet, *dicomio.Object) error{
	storage + "88.22":  (*Sheet).readReport, // Enhanced SR
	sr.Comprehensive:   (*Sheet).readReport,
	sr.Comprehensive3D: (*Sheet).readReport,
	storage + "11.1":   (*Sheet).readState, // Grayscale Softcopy Presentation State
	storage + "11.2":   (*Sheet).readState, // Color Softcopy Presentation State
	storage + "11.3":   (*Sheet).readState, // Pseudo-Color Softcopy Presentation State
	storage + "66.4":   (*Sheet).readSegmentation,
}

// Reads reports whether objects of a SOP class can hold drawings.
func Reads(class string) bool { return readers[class] != nil }

// Shape is the form of a [Mark].
type Shape int

// The shapes. Circles and ellipses become outlines.
const (
	Point   Shape = iota
	Line          // open
	Outline       // closed, without repeating its first point
	Mask
)

// Target is a frame of an image.
type Target struct {
	Class, Instance string
	// Frame counts from 1.
	Frame int
}

// Mark is one shape on one image.
type Mark struct {
	Target
	Shape  Shape
	Points []sr.Point
	// Pixels decodes a Mask, which is 0 outside the segment.
	Pixels func() (*image.Gray, error)
	// Finding is the coded meaning, if there is one.
	Finding sr.Concept
	// Labels are all the texts that describe the mark, the most specific first.
	Labels       []string
	Measurements []sr.Measurement
	// Automatic is set if a program drew the mark without a person's help.
	Automatic bool
}

// Sheet is all that an object draws.
type Sheet struct {
	// Author is a DICOM person name, or "".
	Author string
	Marks  []Mark
	// Replaces has the UIDs of a report's predecessors.
	Replaces []string
	// Evidence has the instances that a report is about.
	Evidence []Target

	wanted func(Target) bool
}

// Read returns the marks on the wanted images. Nothing else is checked or decoded.
func Read(object *dicomio.Object, wanted func(Target) bool) (*Sheet, error) {
	read := readers[object.Text(tag.SOPClassUID)]
	if read == nil {
		return nil, errors.New("not a structured report, presentation state or segmentation")
	}
	s := &Sheet{Author: object.Text(tag.ContentCreatorName), wanted: wanted}
	if err := read(s, object); err != nil {
		return nil, err
	}
	return s, nil
}

// targets reads a sequence of image references, and leaves out what is not wanted.
func (s *Sheet) targets(references []dicomio.Dataset) (found []Target) {
	for _, r := range references {
		t := Target{Class: r.Text(tag.ReferencedSOPClassUID), Instance: r.Text(tag.ReferencedSOPInstanceUID), Frame: 1}
		frames := r.Ints(tag.ReferencedFrameNumber)
		if len(frames) > 0 {
			t.Frame = slices.Min(frames)
		}
		if s.wanted(t) {
			found = append(found, t)
		}
	}
	return found
}

// add adds a copy of the mark for each target, without its empty labels.
func (s *Sheet) add(m Mark, targets []Target) error {
	if len(s.Marks)+len(targets) > MaxMarks {
		return fmt.Errorf("it draws more than %d shapes", MaxMarks)
	}
	m.Labels = slices.DeleteFunc(slices.Clone(m.Labels), func(label string) bool { return label == "" })
	for _, target := range targets {
		m.Target = target
		s.Marks = append(s.Marks, m)
	}
	return nil
}

// Round returns a coordinate as it reads back from DICOM, which keeps 32 bits of
// it: the shortest decimal with those bits, so that 450.7 stays 450.7.
func Round(v float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', -1, 32), 64)
	return rounded
}

func points(data []float64) (found []sr.Point) {
	for i := 0; i+1 < len(data); i += 2 {
		found = append(found, sr.Point{X: Round(data[i]), Y: Round(data[i+1])})
	}
	return found
}

// setShape reads Graphic Type and Graphic Data (PS3.3 §C.18.6.1.2, §C.10.5.1.2).
// If encloses is set, a polyline is an outline even where its last point is not its first.
func (m *Mark) setShape(graphicType string, data []float64, encloses bool) error {
	p := points(data)
	pointsNeeded, fixed := map[string]int{"POINT": 1, "CIRCLE": 2, "ELLIPSE": 4}[graphicType]
	if len(p) == 0 || len(data)%2 == 1 || (fixed && len(p) != pointsNeeded) {
		return fmt.Errorf("a %.16s has %d coordinates", graphicType, len(data))
	}
	last := len(p) - 1
	switch {
	case graphicType == "CIRCLE":
		// The points are the centre and a point on the circle.
		radius := math.Hypot(p[1].X-p[0].X, p[1].Y-p[0].Y)
		m.Shape = Outline
		m.Points = ellipse(p[0], sr.Point{X: radius}, sr.Point{Y: radius})
	case graphicType == "ELLIPSE":
		// The points are the ends of the major axis, then those of the minor axis.
		half := func(a, b sr.Point) sr.Point { return sr.Point{X: (a.X - b.X) / 2, Y: (a.Y - b.Y) / 2} }
		major := half(p[1], p[0])
		minor := half(p[3], p[2])
		centre := sr.Point{X: p[0].X + major.X, Y: p[0].Y + major.Y}
		m.Shape = Outline
		m.Points = ellipse(centre, major, minor)
	case last == 0 || graphicType == "MULTIPOINT":
		m.Shape = Point
		m.Points = p
	case last > 1 && p[0] == p[last]:
		m.Shape = Outline
		m.Points = p[:last]
	case last > 1 && (encloses || graphicType == "POLYGON"):
		m.Shape = Outline
		m.Points = p
	default:
		m.Shape = Line
		m.Points = p
	}
	return nil
}

// ellipse returns a polygon for an ellipse with the given half axes. It is within 0.2% of the true area.
func ellipse(centre, major, minor sr.Point) []sr.Point {
	corners := make([]sr.Point, 64)
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(corners)))
		corners[i] = sr.Point{
			X: Round(centre.X + cos*major.X + sin*minor.X),
			Y: Round(centre.Y + cos*major.Y + sin*minor.Y),
		}
	}
	return corners
}

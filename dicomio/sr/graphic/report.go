package graphic

import (
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
)

// Code values of concept names (PS3.16 annex D, and SNOMED in its old and new form).
const (
	observerName = "121008"
	deviceUID    = "121012"
	comment      = "121106"
	finding      = "121071"
	trackingID   = "112039"
	area         = "42798000"
	formerArea   = "G-A166"
)

// name returns the concept name of a content item.
func name(item dicomio.Dataset) sr.Concept {
	return sr.ReadConcept(item.Item(tag.ConceptNameCodeSequence))
}

// readReport finds coordinates in both layouts of a measurement group: as its
// Image Region (TID 1410), and below a number that was inferred from them (TID 300).
func (s *Sheet) readReport(object *dicomio.Object) error {
	instances := func(t tag.Tag) (references []dicomio.Dataset) {
		for _, study := range object.Items(t) {
			for _, series := range study.Items(tag.ReferencedSeriesSequence) {
				references = append(references, series.Items(tag.ReferencedSOPSequence)...)
			}
		}
		return references
	}
	s.Evidence = s.targets(instances(tag.CurrentRequestedProcedureEvidenceSequence))
	for _, predecessor := range instances(tag.PredecessorDocumentsSequence) {
		s.Replaces = append(s.Replaces, predecessor.Text(tag.ReferencedSOPInstanceUID))
	}
	r := report{Sheet: s, root: object.Dataset}
	for _, item := range object.Items(tag.ContentSequence) {
		switch name(item).Value {
		case observerName:
			s.Author = item.Text(tag.PersonName)
		case deviceUID:
			r.automatic = true
		}
	}
	r.automatic = r.automatic && s.Author == "" // a report is automatic only if it names a device and no person
	// The library dcmjs writes this name when it is given none.
	if strings.EqualFold(s.Author, "unknown^unknown") {
		s.Author = ""
	}
	return r.container(object.Dataset)
}

// report is a structured report while its content tree is read.
type report struct {
	*Sheet
	root      dicomio.Dataset
	automatic bool
}

// group is a container while its shapes are read.
type group struct {
	Mark
	hasArea bool
	// last holds the coordinates of the previous shape, because Cornerstone repeats a shape below each of its numbers.
	last []float64
}

// namesTool reports whether a tracking identifier names one of Cornerstone's drawing tools, and so is no label.
func namesTool(identifier string) bool {
	return strings.HasPrefix(strings.ToLower(identifier), "cornerstone")
}

// container reads the labels and measurements of a container, and then the shapes below it.
func (r report) container(container dicomio.Dataset) error {
	g := group{Mark: Mark{Automatic: r.automatic}}
	var remark, tracking string
	for _, item := range container.Items(tag.ContentSequence) {
		concept := name(item)
		switch {
		case concept.Value == finding:
			g.Finding = sr.ReadConcept(item.Item(tag.ConceptCodeSequence))
		case concept.Value == comment:
			remark = item.Text(tag.TextValue)
		case concept.Value == trackingID && !namesTool(item.Text(tag.TextValue)):
			tracking = item.Text(tag.TextValue)
		case item.Text(tag.ValueType) == "NUM":
			g.hasArea = g.hasArea || concept.Value == area || concept.Value == formerArea
			measured := item.Item(tag.MeasuredValueSequence)
			values := measured.Floats(tag.NumericValue)
			if len(values) > 0 {
				unit := sr.ReadConcept(measured.Item(tag.MeasurementUnitsCodeSequence))
				g.Measurements = append(g.Measurements, sr.Measurement{Name: concept, Value: values[0], Unit: unit})
			}
		}
	}
	g.Labels = []string{g.Finding.Meaning, remark, tracking}
	return r.below(container, &g)
}

// below reads the shapes at any depth under an item. A container that it meets starts a group of its own.
func (r report) below(parent dicomio.Dataset, g *group) (err error) {
	for _, item := range parent.Items(tag.ContentSequence) {
		switch {
		case isViewerLayout(name(item)):
			continue
		case item.Text(tag.ValueType) == "CONTAINER":
			err = r.container(item)
		case item.Text(tag.ValueType) == "SCOORD":
			err = r.coordinates(item, g)
		default:
			err = r.below(item, g)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isViewerLayout recognises the items in which Cornerstone keeps the position of a label or
// the handles of a spline. They have coordinates, but are not drawn shapes.
func isViewerLayout(c sr.Concept) bool {
	words := strings.ReplaceAll(strings.ToLower(c.Value+"/"+c.Meaning), " ", "")
	return slices.ContainsFunc([]string{"textposition", "annotationposition", "controlpoints"},
		func(word string) bool { return strings.Contains(words, word) })
}

// coordinates adds the shape of an SCOORD item to each wanted image that it was selected from.
func (r report) coordinates(item dicomio.Dataset, g *group) error {
	var targets []Target
	for _, source := range item.Items(tag.ContentSequence) {
		references := r.resolve(source).Items(tag.ReferencedSOPSequence)
		targets = append(targets, r.targets(references)...)
	}
	data := item.Floats(tag.GraphicData)
	repeated := g.last != nil && slices.Equal(data, g.last)
	if len(targets) == 0 || repeated {
		return nil
	}
	g.last = data
	encloses := g.hasArea || name(item).Value == sr.ImageRegion.Value
	if err := g.setShape(item.Text(tag.GraphicType), data, encloses); err != nil {
		return err
	}
	return r.add(g.Mark, targets)
}

// resolve follows a relationship by reference (PS3.3 §C.17.3.4), whose path starts with 1 for the root.
func (r report) resolve(item dicomio.Dataset) dicomio.Dataset {
	path := item.Ints(tag.ReferencedContentItemIdentifier)
	if len(path) == 0 {
		return item
	}
	item = r.root
	for _, n := range path[1:] {
		children := item.Items(tag.ContentSequence)
		if n < 1 || n > len(children) {
			return dicomio.Dataset{}
		}
		item = children[n-1]
	}
	return item
}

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
	observerName     = "121008"
	deviceUID        = "121012"
	comment          = "121106"
	finding          = "121071"
	trackingID       = "112039"
	area, formerArea = "42798000", "G-A166"
)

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
	r.automatic = r.automatic && s.Author == ""
	if strings.EqualFold(s.Author, "unknown^unknown") { // dcmjs's default
		s.Author = ""
	}
	return r.container(object.Dataset)
}

type report struct {
	*Sheet
	root      dicomio.Dataset
	automatic bool
}

// group is a container while its shapes are read.
type group struct {
	Mark
	hasArea bool
	// last is the shape before: Cornerstone repeats it below each number.
	last []float64
}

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
		case concept.Value == trackingID && !strings.HasPrefix(strings.ToLower(item.Text(tag.TextValue)), "cornerstone"): // that names the tool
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

func (r report) below(parent dicomio.Dataset, g *group) (err error) {
	for _, item := range parent.Items(tag.ContentSequence) {
		switch {
		case placesHandles(name(item)):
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

// placesHandles knows the items in which Cornerstone keeps a label's place and a spline's handles.
func placesHandles(c sr.Concept) bool {
	words := strings.ReplaceAll(strings.ToLower(c.Value+"/"+c.Meaning), " ", "")
	return slices.ContainsFunc([]string{"textposition", "annotationposition", "controlpoints"},
		func(word string) bool { return strings.Contains(words, word) })
}

func (r report) coordinates(item dicomio.Dataset, g *group) error {
	var targets []Target
	for _, source := range item.Items(tag.ContentSequence) {
		targets = append(targets, r.targets(r.resolve(source).Items(tag.ReferencedSOPSequence))...)
	}
	data := item.Floats(tag.GraphicData)
	if len(targets) == 0 || (g.last != nil && slices.Equal(data, g.last)) {
		return nil
	}
	g.last = data
	if err := g.setShape(item.Text(tag.GraphicType), data, g.hasArea || name(item).Value == sr.ImageRegion.Value); err != nil {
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

// Package sr writes DICOM structured reports in three layers: content items
// (PS3.3 §C.17.3), the templates built from them (PS3.16), and documents.
// Package graphic reads the shapes in them.
//
// It is written here because no Go library has the templates.
package sr

import (
	"slices"
	"strconv"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

// Relationship ties a content item to its parent (PS3.3 table C.17.3-8).
type Relationship string

// The relationships that the templates here use.
const (
	Contains      Relationship = "CONTAINS"
	HasObsContext Relationship = "HAS OBS CONTEXT"
	HasConceptMod Relationship = "HAS CONCEPT MOD"
	SelectedFrom  Relationship = "SELECTED FROM"
)

// Item is a node of the content tree. The constructors below make one for each value type.
type Item struct {
	relationship Relationship
	valueType    string
	name         Concept
	value        func(*dicomio.Dataset)
	children     []Item
}

// With returns the item with more children.
func (i Item) With(children ...Item) Item {
	i.children = append(slices.Clip(i.children), children...)
	return i
}

// simple returns an item whose value is a single attribute.
func simple(r Relationship, valueType string, name Concept, t tag.Tag, value any) Item {
	setValue := func(ds *dicomio.Dataset) { ds.Set(t, value) }
	return Item{relationship: r, valueType: valueType, name: name, value: setValue}
}

// Container groups separate items. template is the number of its TID, or "".
func Container(r Relationship, name Concept, template string) Item {
	return Item{relationship: r, valueType: "CONTAINER", name: name, value: func(ds *dicomio.Dataset) {
		ds.Set(tag.ContinuityOfContent, "SEPARATE")
		if template != "" {
			var identification dicomio.Dataset
			identification.Set(tag.MappingResource, "DCMR")
			identification.Set(tag.TemplateIdentifier, template)
			ds.Set(tag.ContentTemplateSequence, identification)
		}
	}}
}

// Text is free text.
func Text(r Relationship, name Concept, text string) Item {
	return simple(r, "TEXT", name, tag.TextValue, text)
}

// Code is a coded value.
func Code(r Relationship, name, value Concept) Item {
	return simple(r, "CODE", name, tag.ConceptCodeSequence, value.dataset())
}

// UID is a unique identifier.
func UID(r Relationship, name Concept, uid string) Item {
	return simple(r, "UIDREF", name, tag.UID, uid)
}

// PersonName is the name of a person.
func PersonName(r Relationship, name Concept, person string) Item {
	return simple(r, "PNAME", name, tag.PersonName, person)
}

// Number is a measured value with its UCUM unit.
func Number(r Relationship, name Concept, value float64, unit Concept) Item {
	var measured dicomio.Dataset
	measured.Set(tag.NumericValue, strconv.FormatFloat(value, 'g', 9, 64)) // a DS has at most 16 characters
	measured.Set(tag.MeasurementUnitsCodeSequence, unit.dataset())
	return simple(r, "NUM", name, tag.MeasuredValueSequence, measured)
}

// Image refers to an image.
func Image(r Relationship, name Concept, image Reference) Item {
	return simple(r, "IMAGE", name, tag.ReferencedSOPSequence, image.instance())
}

// write adds the item and all below it to a data set: a sequence item, or the document itself for the root.
func (i Item) write(ds *dicomio.Dataset) {
	if i.relationship != "" {
		ds.Set(tag.RelationshipType, string(i.relationship))
	}
	ds.Set(tag.ValueType, i.valueType)
	if i.name != (Concept{}) {
		ds.Set(tag.ConceptNameCodeSequence, i.name.dataset())
	}
	i.value(ds)
	if len(i.children) == 0 {
		return
	}
	children := make([]any, len(i.children))
	for n, child := range i.children {
		var item dicomio.Dataset
		child.write(&item)
		children[n] = item
	}
	ds.Set(tag.ContentSequence, children...)
}

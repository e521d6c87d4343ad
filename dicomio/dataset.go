package dicomio

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/suyashkumar/dicom"
	"github.com/suyashkumar/dicom/pkg/tag"
)

// Dataset is a set of attributes. The zero value is empty and ready for use,
// and a change to one copy never shows in another. Text is UTF-8, without its padding.
//
// An attribute that is absent, empty or of another kind reads as the zero value.
// The slices that a Dataset returns must not be changed.
type Dataset struct {
	elements []*dicom.Element // sorted by tag; an element never changes once made
	err      error            // the first mistake made with Set
}

// newElement takes values of one of the types that dicom.NewValue accepts.
func newElement(t tag.Tag, vr string, values any) *dicom.Element {
	value, _ := dicom.NewValue(values)
	return &dicom.Element{Tag: t, ValueRepresentation: tag.GetVRKind(t, vr), RawValueRepresentation: vr, Value: value}
}

// search returns the index that the attribute has or would have, and whether it is present.
func (d Dataset) search(t tag.Tag) (int, bool) {
	return slices.BinarySearchFunc(d.elements, t, func(e *dicom.Element, t tag.Tag) int { return e.Tag.Compare(t) })
}

func (d Dataset) value(t tag.Tag) any {
	if i, ok := d.search(t); ok {
		return d.elements[i].Value.GetValue()
	}
	return nil
}

// Has reports whether the attribute is present, even if empty.
func (d Dataset) Has(t tag.Tag) bool {
	_, ok := d.search(t)
	return ok
}

// Tags lists the attributes in ascending order.
func (d Dataset) Tags() []tag.Tag {
	return mapped(d.elements, func(e *dicom.Element) tag.Tag { return e.Tag })
}

// Text returns the first value of a string attribute.
func (d Dataset) Text(t tag.Tag) string {
	texts := d.Texts(t)
	if len(texts) > 0 {
		return texts[0]
	}
	return ""
}

// Texts returns the values of a string attribute.
func (d Dataset) Texts(t tag.Tag) []string {
	texts, _ := d.value(t).([]string)
	return texts
}

// Int returns the first value of a numeric attribute, binary or string, if it is a whole number.
func (d Dataset) Int(t tag.Tag) (int, bool) {
	ints := d.Ints(t)
	if len(ints) > 0 {
		return ints[0], true
	}
	return 0, false
}

// Ints returns the values of a numeric attribute, or nil unless all are whole numbers.
func (d Dataset) Ints(t tag.Tag) []int {
	if ints, ok := d.value(t).([]int); ok {
		return ints
	}
	floats := d.Floats(t)
	notWhole := func(f float64) bool {
		const largestExact = 1 << 53 // above it, a float64 cannot hold every whole number
		return f != math.Trunc(f) || math.Abs(f) > largestExact
	}
	if slices.ContainsFunc(floats, notWhole) {
		return nil
	}
	return mapped(floats, func(f float64) int { return int(f) })
}

// Floats returns the values of a numeric attribute, binary or string. With
// strings, it stops at the first that is not a finite number.
func (d Dataset) Floats(t tag.Tag) []float64 {
	var floats []float64
	switch values := d.value(t).(type) {
	case []float64:
		return values
	case []int:
		return mapped(values, func(i int) float64 { return float64(i) })
	case []string:
		for _, text := range values {
			// Some devices write the decimal comma of their locale.
			f, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
			if err != nil || !finite(f) {
				break
			}
			floats = append(floats, f)
		}
	}
	return floats
}

// Items returns the items of a sequence.
func (d Dataset) Items(t tag.Tag) []Dataset {
	items, _ := d.value(t).([]*dicom.SequenceItemValue)
	return mapped(items, func(item *dicom.SequenceItemValue) Dataset {
		return Dataset{elements: item.GetValue().([]*dicom.Element)}
	})
}

// Item returns the first item of a sequence, or an empty data set.
func (d Dataset) Item(t tag.Tag) Dataset { return d.itemAt(t, 0) }

func (d Dataset) itemAt(t tag.Tag, i int) Dataset {
	items, _ := d.value(t).([]*dicom.SequenceItemValue)
	if i < len(items) {
		return Dataset{elements: items[i].GetValue().([]*dicom.Element)}
	}
	return Dataset{}
}

// Bytes returns the value of an OB, OW, UN or like attribute, in little-endian
// order. It is nil for compressed pixel data.
func (d Dataset) Bytes(t tag.Tag) []byte {
	data, _ := d.value(t).([]byte)
	return data
}

// Set adds or replaces an attribute, with the value representation that the
// dictionary gives it. The values are strings, ints, float64s, one []byte, or
// Datasets as the items of a sequence; a slice of any of these stands for its
// members, and no values make an empty attribute. Numbers suit IS and DS too.
// A []byte is kept, not copied.
//
// Values that do not suit the attribute make [Encode] fail, for this data set
// and for any that holds it.
func (d *Dataset) Set(t tag.Tag, values ...any) {
	e, err := makeElement(t, values)
	if err != nil {
		if d.err == nil {
			d.err = fmt.Errorf("%s: %w", tag.DebugString(t), err)
		}
		return
	}
	d.put(e)
}

// Copy copies the given attributes from another data set, and skips those that it lacks.
// A sequence is copied with all its items.
func (d *Dataset) Copy(from Dataset, tags ...tag.Tag) {
	d.err = cmp.Or(d.err, from.err)
	for _, t := range tags {
		if i, ok := from.search(t); ok {
			d.put(from.elements[i])
		}
	}
}

// Delete removes those of the attributes that are present.
func (d *Dataset) Delete(tags ...tag.Tag) {
	d.elements = slices.DeleteFunc(slices.Clone(d.elements), func(e *dicom.Element) bool {
		return slices.Contains(tags, e.Tag)
	})
}

// put adds or replaces an element. It makes a new slice, since copies of the data set share the old one.
func (d *Dataset) put(e *dicom.Element) {
	i, found := d.search(e.Tag)
	rest := d.elements[i:]
	if found {
		rest = rest[1:]
	}
	d.elements = slices.Concat(d.elements[:i], []*dicom.Element{e}, rest)
}

func finite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

// mapped returns the result of f for each member, or nil if there are no members.
func mapped[From, To any](from []From, f func(From) To) []To {
	if len(from) == 0 {
		return nil
	}
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = f(v)
	}
	return to
}

func (d Dataset) intOr(t tag.Tag, fallback int) int {
	if v, ok := d.Int(t); ok {
		return v
	}
	return fallback
}

func (d Dataset) floatOr(t tag.Tag, fallback float64) float64 {
	floats := d.Floats(t)
	if len(floats) > 0 {
		return floats[0]
	}
	return fallback
}

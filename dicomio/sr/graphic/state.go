package graphic

import (
	"errors"
	"slices"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

// readState reads the Graphic Annotation module (PS3.3 §C.10.5).
func (s *Sheet) readState(state *dicomio.Object) error {
	var all []Target
	for _, series := range state.Items(tag.ReferencedSeriesSequence) {
		all = append(all, s.targets(series.Items(tag.ReferencedImageSequence))...)
	}
	for _, annotation := range state.Items(tag.GraphicAnnotationSequence) {
		targets := all
		references := annotation.Items(tag.ReferencedImageSequence)
		if len(references) > 0 {
			targets = s.targets(references)
		}
		if len(targets) == 0 {
			continue
		}
		if err := s.readAnnotation(state.Dataset, annotation, targets); err != nil {
			return err
		}
	}
	return nil
}

// readAnnotation adds the shapes of one annotation, and a point for each text that is anchored to the image.
func (s *Sheet) readAnnotation(state, annotation dicomio.Dataset, targets []Target) error {
	shapes := annotation.Items(tag.GraphicObjectSequence)
	texts := annotation.Items(tag.TextObjectSequence)
	draw := func(graphicType string, data []float64, units string, labels ...string) error {
		m := Mark{Labels: append(labels, annotation.Text(tag.GraphicLayer))}
		data, err := inPixels(state, data, units)
		if err != nil {
			return err
		}
		if err := m.setShape(graphicType, data, false); err != nil {
			return err
		}
		return s.add(m, targets)
	}
	var caption string
	// A lone text labels a lone shape. Among several, nothing says which text goes with which shape.
	if len(texts) == 1 && len(shapes) == 1 {
		caption = texts[0].Text(tag.UnformattedTextValue)
		texts = nil
	}
	for _, shape := range shapes {
		data := shape.Floats(tag.GraphicData)
		units := shape.Text(tag.GraphicAnnotationUnits)
		err := draw(shape.Text(tag.GraphicType), data, units, caption, shape.Text(tag.TrackingID))
		if err != nil {
			return err
		}
	}
	for _, text := range texts {
		anchor := text.Floats(tag.AnchorPoint)
		if len(anchor) == 0 {
			continue
		}
		units := text.Text(tag.AnchorPointAnnotationUnits)
		if err := draw("POINT", anchor, units, text.Text(tag.UnformattedTextValue)); err != nil {
			return err
		}
	}
	return nil
}

// inPixels converts DISPLAY units, which are fractions of the displayed area (§C.10.4).
func inPixels(state dicomio.Dataset, data []float64, units string) ([]float64, error) {
	if units != "DISPLAY" {
		return data, nil
	}
	shown := state.Item(tag.DisplayedAreaSelectionSequence)
	first := shown.Floats(tag.DisplayedAreaTopLeftHandCorner)
	last := shown.Floats(tag.DisplayedAreaBottomRightHandCorner)
	rotation, _ := state.Int(tag.ImageRotation)
	oneArea := len(state.Items(tag.DisplayedAreaSelectionSequence)) == 1 && len(first) == 2 && len(last) == 2
	upright := rotation == 0 && state.Text(tag.ImageHorizontalFlip) != "Y"
	if !oneArea || !upright {
		return nil, errors.New(
			"a shape in DISPLAY units needs one displayed area, neither turned nor flipped; save it in PIXEL units")
	}
	data = slices.Clone(data)
	for i, fraction := range data {
		// The corners count pixels from 1, and both lie inside the area.
		axis := i % 2
		start := first[axis] - 1
		extent := last[axis] - first[axis] + 1
		data[i] = start + fraction*extent
	}
	return data, nil
}

package sr

import (
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

// Point is a place in an image, in pixels from the top left corner of its top left pixel (PS3.3 §C.18.6.1.2).
type Point struct{ X, Y float64 }

// PlanarGroup holds findings about one place in an image (TID 1410).
type PlanarGroup struct {
	Findings
	// Region is a single point, or the corners of an outline, which is closed when written.
	Region []Point
	// Frame counts from 1. It is 0 for an image that has only one.
	Frame int
}

func (g PlanarGroup) item(image Reference) Item {
	graphicType := "POINT"
	points := g.Region
	n := len(points)
	if n > 1 {
		graphicType = "POLYLINE"
		if points[0] != points[n-1] {
			points = append(points[:n:n], points[0])
		}
	}
	region := Item{relationship: Contains, valueType: "SCOORD", name: ImageRegion, value: func(ds *dicomio.Dataset) {
		data := make([]float64, 0, 2*len(points))
		for _, p := range points {
			data = append(data, p.X, p.Y)
		}
		ds.Set(tag.GraphicType, graphicType)
		ds.Set(tag.GraphicData, data)
	}}
	source := image.instance()
	if g.Frame > 0 {
		source.Set(tag.ReferencedFrameNumber, g.Frame)
	}
	selectedFrom := simple(SelectedFrom, "IMAGE", Concept{}, tag.ReferencedSOPSequence, source)
	return g.group("1410", region.With(selectedFrom))
}

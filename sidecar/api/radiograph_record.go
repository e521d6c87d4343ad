package api

import (
	"cmp"
	"context"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/record"
)

// Annotation is an image's IRMA tag.
type Annotation struct {
	Code           string          `json:"code" doc:"A person's correction, or else the one answer from the pixels, the header and teaching"`
	SureCode       string          `json:"sure_code" doc:"The positions of code that reach the report threshold"`
	PixelCode      string          `json:"pixel_code" doc:"The model's answer from the pixels alone"`
	Meaning        string          `json:"meaning"`
	Confidence     float64         `json:"confidence" doc:"The probability that the code states no wrong position"`
	PartConfidence float64         `json:"part_confidence" doc:"The same for the body part alone, which decides on a report"`
	Axes           []Axis          `json:"axes"`
	Unfamiliar     bool            `json:"unfamiliar" doc:"The image is unlike those that the model learnt from"`
	Unusual        bool            `json:"unusual,omitempty" doc:"It is unlike most of them, and its body part is not sure"`
	Model          string          `json:"model,omitempty"`
	CorrectedBy    string          `json:"corrected_by,omitempty"`
	CorrectedAt    time.Time       `json:"corrected_at,omitzero"`
	Witnesses      []Witness       `json:"witnesses,omitempty" doc:"What the pixels, each attribute and people said"`
	Contradictions []Contradiction `json:"contradictions,omitempty" doc:"Where the pixels rule out what the header says"`
	Neighbours     []Neighbour     `json:"neighbours,omitempty" doc:"The training images that support the answer; left out in lists"`

	Turn        int  `json:"turn" enum:"0,90,180,270" doc:"Degrees clockwise by which the image is turned from upright"`
	TestPattern bool `json:"test_pattern,omitempty" doc:"The image is a geometric figure or noise, and gets no tag"`
}

// Axis is one of the four parts of a code.
type Axis struct {
	Name       string  `json:"name" enum:"technique,direction,anatomy,biosystem"`
	Code       string  `json:"code"`
	Meaning    string  `json:"meaning"`
	Confidence float64 `json:"confidence"`
}

// Contradiction is a statement of the header that the pixels rule out.
type Contradiction struct {
	// Attribute is a DICOM keyword, or "Description" for a label that a rule gave.
	Attribute string `json:"attribute"`
	// Header is the attribute's value.
	Header string `json:"header"`
	// Pixels is what the image shows instead: a value for the attribute where there is one, or else words.
	Pixels string    `json:"pixels"`
	Axis   irma.Axis `json:"axis"`
}

// Neighbour is a training image that supports a tag.
type Neighbour struct {
	Code     string   `json:"code" doc:"Its label"`
	Meaning  string   `json:"meaning"`
	Distance float64  `json:"distance"`
	Instance *Summary `json:"instance,omitempty" doc:"Absent if the model came from a file"`
}

// completeRadiographRecord adds the tag, and its report or the reason why it has none.
func (c *call) completeRadiographRecord(ctx context.Context, out *Record, i *record.Instance) (err error) {
	out.Annotation = c.presentAnnotation(i)
	out.Report, err = c.latestReport(ctx, i, record.TagTopic)
	if err != nil {
		return err
	}
	sure, _ := c.Radiographs.SureTag(i)
	tagIsReported := out.Report != nil && out.Report.Code == sure.String()
	if !tagIsReported {
		hold := cmp.Or(c.Radiographs.Hold(i), outbox.NotAsked)
		out.Held = presentHold(i, hold)
	}
	return nil
}

// presentAnnotation returns an image's tag without its neighbours, or nil if it has no tag.
func (c *call) presentAnnotation(i *record.Instance) *Annotation {
	if !i.Tagged() {
		return nil
	}
	hierarchy := c.Radiographs.Hierarchy()
	code, confidence := i.Tag()
	// A person may have corrected an image that no model has tagged.
	tagging := cmp.Or(i.Tagging, new(record.Tagging))
	out := &Annotation{
		Code:       code.String(),
		PixelCode:  tagging.PixelCode.String(),
		Meaning:    hierarchy.Describe(code),
		Confidence: confidence,
		Unfamiliar: tagging.Unfamiliar,
		Model:      tagging.Model,
	}
	out.Turn = int(tagging.Turn)
	out.TestPattern = tagging.TestPattern

	sure, _ := c.Radiographs.SureTag(i)
	out.SureCode = sure.String()
	out.PartConfidence = i.PartConfidence()
	out.Unusual = tagging.Unusual && out.PartConfidence < c.Config.ReportThreshold
	out.Witnesses = presentWitnesses(i, hierarchy)

	axisConfidence := tagging.Axes
	if i.Tagging == nil {
		// The code is a person's, and so is sure.
		axisConfidence = [4]float64{1, 1, 1, 1}
	}
	if i.Correction != nil {
		out.CorrectedBy = i.Correction.By
		out.CorrectedAt = i.Correction.At
		axisConfidence = [4]float64{1, 1, 1, 1}
	}
	if i.Disputed() {
		for _, contradiction := range tagging.Contradictions {
			out.Contradictions = append(out.Contradictions, Contradiction(contradiction))
		}
	}
	for _, axis := range irma.Axes {
		out.Axes = append(out.Axes, Axis{
			Name:       axis.String(),
			Code:       code.Axis(axis),
			Meaning:    hierarchy.Meaning(axis, code.Axis(axis)),
			Confidence: axisConfidence[axis],
		})
	}
	return out
}

// addNeighbours adds the training images that support a model's answer, if there is one.
// It leaves out those that have been deleted, and those that the caller may not see.
func (c *call) addNeighbours(ctx context.Context, out *Annotation, i *record.Instance) error {
	for _, example := range radiographs.SupportingNeighbours(i) {
		neighbour := Neighbour{
			Code:     example.Code.String(),
			Meaning:  c.Radiographs.Hierarchy().Describe(example.Code),
			Distance: example.Distance,
		}
		if id, stored := record.InstanceOfExample(i.Tagging.Model, example.Example); stored {
			onlyThisID := record.Selection{After: id - 1, Before: id + 1}
			found, err := c.listVisible(ctx, onlyThisID, 1)
			if err != nil {
				return err
			}
			if len(found) == 0 {
				continue
			}
			neighbour.Instance = new(c.presentSummary(found[0]))
		}
		out.Neighbours = append(out.Neighbours, neighbour)
	}
	return nil
}

package tagger

import (
	"slices"

	"example.com/akin/features/radiograph"
)

// An objection is a witness.Objection whose image is a landmark.
type objection struct{ Landmark, Part int }

// suspectParts returns the body parts that the objections put in doubt for an image, given its row of the even kernel.
func (m *subjectModel) suspectParts(kernel []float32) []int {
	nearest := map[int]float32{}
	for _, o := range m.Objections {
		nearest[o.Part] = max(nearest[o.Part], kernel[o.Landmark])
	}
	return m.partsInDoubt(kernel, nearest)
}

// partsInDoubt returns each body part for which an image is more like an objection than like most examples of the part.
// It takes the image's row of the even kernel, and its kernel with the nearest objection to each part.
func (m *subjectModel) partsInDoubt(kernel []float32, nearest map[int]float32) (suspect []int) {
	for part, toObjection := range nearest {
		var toExamples []float32
		for l, learntAs := range m.Parts {
			if learntAs == part {
				toExamples = append(toExamples, kernel[l])
			}
		}
		if toObjection > quantile(toExamples, 0.5) {
			suspect = append(suspect, part)
		}
	}
	slices.Sort(suspect)
	return suspect
}

// A LateObjection is an objection that a person has made since the model was trained. See [witness.Trust.Objection].
type LateObjection struct {
	// Cues are those of the upright image on which the person named another body part than Part.
	Cues radiograph.Cues
	Part int
}

// SuspectParts returns the body parts that late objections put in doubt for an upright image, just as they would if
// the model had learnt them. It returns none unless the model knows the site's headers.
func (m *Model) SuspectParts(cues radiograph.Cues, objections []LateObjection) []int {
	c, isDefaultMethod := m.classifier.(*kernelClassifier)
	if !isDefaultMethod || c.Subjects == nil {
		return nil
	}
	even := c.Regressors[evenRegressor]
	nearest := map[int]float32{}
	for _, o := range objections {
		nearest[o.Part] = max(nearest[o.Part], even.gaussian(cues.Even, o.Cues.Even))
	}
	return c.Subjects.partsInDoubt(even.kernelRow(cues.Even), nearest)
}

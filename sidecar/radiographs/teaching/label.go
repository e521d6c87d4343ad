package teaching

import (
	"cmp"
	"slices"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

// personsCode returns what a person has said of an image, and whether one has.
func personsCode(i *record.Instance) (irma.Code, bool) {
	said := cmp.Or(i.Correction, i.Taught)
	if said == nil {
		return irma.Unknown, false
	}
	return said.Code, true
}

// partAndView returns the anatomy and the direction of a code, without any side.
func partAndView(code irma.Code) irma.Code {
	return code.WithoutSide().WithAxis(irma.Technique, "").WithAxis(irma.Biosystem, "")
}

// classOf cuts a code down to what tells groups of images apart at a glance, such as "knee, lateral".
func classOf(code irma.Code) irma.Code {
	const (
		partPositions = 2
		viewPositions = 1
	)
	code = partAndView(code)
	leading := func(axis irma.Axis, positions int) string {
		stated := code.Stated(axis)
		return strings.TrimRight(stated[:min(positions, len(stated))], "0")
	}
	class := irma.Unknown.WithAxis(irma.Anatomy, leading(irma.Anatomy, partPositions))
	return class.WithAxis(irma.Direction, leading(irma.Direction, viewPositions))
}

func statesPart(code irma.Code) bool { return classOf(code).Stated(irma.Anatomy) != "" }

func statesView(code irma.Code) bool { return classOf(code).Stated(irma.Direction) != "" }

func statesPartAndView(code irma.Code) bool { return statesPart(code) && statesView(code) }

// isSure tells whether an image's tag has a body part and a view that are sure enough for a report.
func (t *Teaching) isSure(i *record.Instance) bool {
	code, _ := i.SureTag(t.parts.ReportThreshold)
	return statesPartAndView(code) && i.PartConfidence() >= t.parts.ReportThreshold
}

// protocolOf returns the site's own name for the way in which an image was taken, or "".
// What describes the whole examination counts only where nothing describes the image.
func protocolOf(h record.Header) string { return cmp.Or(descriptionsOf(h)...) }

// descriptionsOf returns what describes an image, and then each text that describes its examination. Any may be empty.
func descriptionsOf(h record.Header) []string {
	ofImage := []string{h.SeriesDescription, h.ProtocolName, h.ProcessingDescription}
	for _, code := range h.ProtocolCodes {
		ofImage = append(ofImage, code.Value)
	}
	ofImage = slices.DeleteFunc(ofImage, func(text string) bool { return text == "" })
	name := strings.Join(slices.Compact(ofImage), " / ")
	return []string{name, h.PerformedProcedure, h.StudyDescription, h.RequestedProcedure}
}

// commonest returns the value that occurs most often, and how often. In a tie, the first to reach that count wins.
func commonest[T comparable](values []T) (best T, count int) {
	counts := map[T]int{}
	for _, value := range values {
		counts[value]++
		if counts[value] > count {
			best = value
			count = counts[value]
		}
	}
	return best, count
}
